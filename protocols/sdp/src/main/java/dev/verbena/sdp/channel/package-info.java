/** Channels, and the selector that serves them together with the JDK's. */
@NullMarked
package dev.verbena.sdp.channel;

import org.jspecify.annotations.NullMarked;
