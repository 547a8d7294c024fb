/**
 * The data path. A send or receive queue writes a {@code WorkList} for the card and a {@code
 * WorkRequestTracker} for itself, which the completion queue settles.
 */
@NullMarked
package dev.verbena.ibverbs.queue;

import org.jspecify.annotations.NullMarked;
