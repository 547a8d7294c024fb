/** Finds and reads {@code dat.conf}. */
@NullMarked
package dev.verbena.dat.conf;

import org.jspecify.annotations.NullMarked;
