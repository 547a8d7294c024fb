/**
 * RoCEv2 over ordinary UDP sockets.
 *
 * <p>This package joins the parts into a device: {@code wire} has the packet formats, {@code port}
 * the sockets, {@code rc} the reliable transport and {@code cm} the connection manager. The last
 * two own no socket, thread or clock.
 */
@NullMarked
package dev.verbena.roce;

import org.jspecify.annotations.NullMarked;
