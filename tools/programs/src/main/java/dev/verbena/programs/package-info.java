/** Starts well-known programs with and without the agent, and compares what they measure. */
@NullMarked
package dev.verbena.programs;

import org.jspecify.annotations.NullMarked;
