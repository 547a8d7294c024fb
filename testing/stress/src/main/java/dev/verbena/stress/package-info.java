/** The soak: every layer on every software device, while things go wrong around them. */
@NullMarked
package dev.verbena.stress;

import org.jspecify.annotations.NullMarked;
