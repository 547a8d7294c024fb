/** A program written for DAT. */
@NullMarked
package dev.verbena.examples.dat;

import org.jspecify.annotations.NullMarked;
