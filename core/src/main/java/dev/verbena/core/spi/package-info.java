/**
 * What a device implements. The skeletons here hold the rules that every device shares (argument
 * checks, close order, connection states, waiting), so a device supplies only what differs.
 *
 * <p>The package is exported to the project's own devices, and may change in any release.
 */
@NullMarked
package dev.verbena.core.spi;

import org.jspecify.annotations.NullMarked;
