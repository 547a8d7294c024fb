/** Measures verbena and its peers in turn, and judges verbena by their ratios. */
@NullMarked
package dev.verbena.benchmarks;

import org.jspecify.annotations.NullMarked;
