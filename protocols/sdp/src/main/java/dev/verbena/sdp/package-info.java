/**
 * The JDK's sockets, channels and selectors, over the Sockets Direct Protocol. Start at {@link
 * dev.verbena.sdp.Sdp}.
 */
@NullMarked
package dev.verbena.sdp;

import org.jspecify.annotations.NullMarked;
