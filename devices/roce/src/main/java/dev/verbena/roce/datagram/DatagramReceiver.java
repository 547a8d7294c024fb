package dev.verbena.roce.datagram;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.RouteHeader;
import dev.verbena.core.Status;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.core.spi.Pieces;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.roce.port.PacketReader;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.SoftDatagramEndpoint;
import dev.verbena.soft.Transfers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** Puts a datagram into a receive, behind its route header. Runs under the endpoint's lock. */
final class DatagramReceiver {
  private static final ValueLayout.OfLong LONG = JAVA_LONG.withOrder(ByteOrder.BIG_ENDIAN);
  private static final long UDP = 17;
  private static final int UDP_BYTES = 8;
  private static final int IPV4_BYTES = 20;
  private static final long DONT_FRAGMENT = 0x4000;

  private final SoftDatagramEndpoint endpoint;
  private final int queueKey;
  private final MemorySegment header = Arena.ofAuto().allocate(RouteHeader.BYTES, Long.BYTES);

  DatagramReceiver(SoftDatagramEndpoint endpoint, int queueKey) {
    this.endpoint = endpoint;
    this.queueKey = queueKey;
  }

  /** Returns whether a packet is a datagram with the endpoint's key. */
  boolean admits(Packet packet) {
    return packet.has(Opcode.UNRELIABLE) && packet.queueKey() == queueKey;
  }

  /** Delivers an inbox's current packet. One that does not fit leaves the receive for the next. */
  boolean deliver(PacketReader reader, ReceiveSlot receive) {
    Packet packet = reader.packet();
    Pieces pieces = receive.pieces();
    int length = RouteHeader.BYTES + packet.payloadLength();
    if (length > pieces.total()) {
      return false;
    }
    describe(reader);
    if (!Transfers.scatter(header, 0, pieces, 0, RouteHeader.BYTES)
        || !Transfers.scatter(
            packet.memory(),
            packet.payloadOffset(),
            pieces,
            RouteHeader.BYTES,
            packet.payloadLength())) {
      endpoint.failReceive(receive, Status.LOCAL_PROTECTION_ERROR);
      return true;
    }
    boolean immediate = packet.has(Opcode.IMMEDIATE);
    endpoint
        .receives()
        .succeed(
            receive,
            false,
            CompletionBatch.datagramLength(length, packet.sourceQueuePair()),
            (immediate ? SendRequest.IMMEDIATE : 0)
                | (packet.isSolicited() ? SendRequest.SOLICITED : 0),
            immediate ? packet.tag() : 0);
    return true;
  }

  /**
   * Rebuilds the IP header (IBTA annex A17.4.5.2). A socket shows neither the IPv4 id nor the flow
   * label, which are left 0.
   */
  private void describe(PacketReader reader) {
    UdpAddress from = reader.from();
    UdpAddress to = reader.to();
    long udpLength = (long) UDP_BYTES + reader.packet().length();
    long hopLimit = reader.hopLimit();
    long trafficClass = reader.trafficClass();
    if (to.isIpv6()) {
      header.set(LONG, 0, 6L << 60 | trafficClass << 52 | udpLength << 16 | UDP << 8 | hopLimit);
      header.set(LONG, 8, from.high());
      header.set(LONG, 16, from.low());
      header.set(LONG, 24, to.high());
      header.set(LONG, 32, to.low());
    } else {
      long first = 0x45L << 24 | trafficClass << 16 | (IPV4_BYTES + udpLength);
      long third = hopLimit << 24 | UDP << 16;
      long source = from.low() & 0xffff_ffffL;
      long destination = to.low() & 0xffff_ffffL;
      long checksum =
          Math.floorMod(-(first + DONT_FRAGMENT + third + source + destination), 0xffff);
      header.set(LONG, 16, first);
      header.set(LONG, 24, DONT_FRAGMENT << 32 | third | checksum);
      header.set(LONG, 32, source << 32 | destination);
    }
  }
}
