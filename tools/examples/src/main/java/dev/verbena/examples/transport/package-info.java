/** Programs on the callback transport. */
@NullMarked
package dev.verbena.examples.transport;

import org.jspecify.annotations.NullMarked;
