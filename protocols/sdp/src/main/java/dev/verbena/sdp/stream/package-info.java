/** Runs the protocol on a device: connecting, accepting, waiting, and work in the background. */
@NullMarked
package dev.verbena.sdp.stream;

import org.jspecify.annotations.NullMarked;
