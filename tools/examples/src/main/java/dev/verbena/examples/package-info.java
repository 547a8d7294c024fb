/** Small whole programs, each with both of its ends in one process. Start with {@code Read}. */
@NullMarked
package dev.verbena.examples;

import org.jspecify.annotations.NullMarked;
