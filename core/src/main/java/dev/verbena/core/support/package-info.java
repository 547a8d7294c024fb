/**
 * What devices and layers alike need, and that has nothing to do with verbs.
 *
 * <p>The package is exported to the project's own modules, and may change in any release.
 */
@NullMarked
package dev.verbena.core.support;

import org.jspecify.annotations.NullMarked;
