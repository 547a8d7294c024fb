/** Ordinary sockets, over SDP. */
@NullMarked
package dev.verbena.examples.sdp;

import org.jspecify.annotations.NullMarked;
