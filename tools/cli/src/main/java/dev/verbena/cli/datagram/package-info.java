/** The datagram tools. */
@NullMarked
package dev.verbena.cli.datagram;

import org.jspecify.annotations.NullMarked;
