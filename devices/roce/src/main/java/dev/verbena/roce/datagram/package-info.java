/** Unreliable datagram queue pairs, their multicast groups, and service lookup. */
@NullMarked
package dev.verbena.roce.datagram;

import org.jspecify.annotations.NullMarked;
