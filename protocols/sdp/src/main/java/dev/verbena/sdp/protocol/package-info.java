/**
 * The Sockets Direct Protocol of the InfiniBand specification's annex A4, in combined mode. Nothing
 * here owns a connection, a thread or a clock.
 */
@NullMarked
package dev.verbena.sdp.protocol;

import org.jspecify.annotations.NullMarked;
