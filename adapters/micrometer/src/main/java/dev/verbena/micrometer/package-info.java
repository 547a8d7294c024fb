/** Shows verbena's counters in a Micrometer registry. */
@NullMarked
package dev.verbena.micrometer;

import org.jspecify.annotations.NullMarked;
