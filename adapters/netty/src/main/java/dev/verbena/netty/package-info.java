/** Netty 4.2 over SDP: an I/O handler for the event loops, and the two channels for a bootstrap. */
@NullMarked
package dev.verbena.netty;

import org.jspecify.annotations.NullMarked;
