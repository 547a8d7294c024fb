package dev.verbena.roce.port;

import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import java.nio.ByteBuffer;

/**
 * A queue pair, as its port sees it. The port's one reader hands it packets in bursts, so that it
 * takes its lock once for many. The flyweights are valid only during a call.
 */
public interface Endpoint {
  default void beginBurst() {}

  /** Takes a packet whose shape and CRC are right. Returns false to have it counted as dropped. */
  boolean receive(Packet packet, UdpAddress from);

  default void endBurst() {}

  /**
   * Says, outside any burst, that a host has no socket for a packet sent from this port.
   *
   * @param quoted the start of that packet, at least its base header
   */
  default void bounced(UdpAddress to, ByteBuffer quoted) {}
}
