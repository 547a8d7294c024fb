/** The Java agent's entry point, which is all that a program's class loader sees of it. */
@NullMarked
package dev.verbena.agent;

import org.jspecify.annotations.NullMarked;
