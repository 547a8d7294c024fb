package dev.verbena.roce.port;

import dev.verbena.linux.Errno;
import dev.verbena.linux.UdpSender;
import dev.verbena.linux.UdpSocket;
import dev.verbena.roce.wire.InvariantCrc;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import dev.verbena.runtime.Backoff;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Gathers a port's outgoing packets into few system calls. Packets of one size for one peer, and a
 * shorter one after them, form a batch: one message, which the kernel cuts up as late as it can.
 */
final class PacketWriter {
  private static final int MAX_BATCHES = 64;
  private static final int MAX_BATCH_PACKETS = 64;
  private static final int MAX_BATCH_BYTES = 65_000;

  /** A full batch leaves at once, so that the peer works on it while the next is built. */
  private static final int FLUSH_BYTES = 48 << 10;

  private static final int BUFFER_BYTES = 128 << 10;

  private final int socket;
  private final UdpAddress local;
  private final int scope;
  private final Runnable onError;
  private final AtomicBoolean taken = new AtomicBoolean();
  private final UdpSender messages = new UdpSender(MAX_BATCHES, BUFFER_BYTES);
  private final Packet packet = new Packet(messages.data());
  private final InvariantCrc crc = new InvariantCrc();
  private int maxPackets;
  private boolean closed;
  private int batches;
  private int end;
  private int error;

  // The batch that is being built.
  private final UdpAddress peer = new UdpAddress();
  private int hopLimit;
  private int trafficClass;
  private int start;
  private int segment;
  private int packets;

  PacketWriter(int socket, UdpAddress local, int scope, Runnable onError) {
    this.socket = socket;
    this.local = local;
    this.scope = scope;
    this.onError = onError;
    maxPackets = UdpSocket.canSegment(socket) ? MAX_BATCH_PACKETS : 1;
  }

  void lock() {
    for (int round = 0; !taken.compareAndSet(false, true); ) {
      round = Backoff.pause(round);
    }
  }

  /** Sends what is left. Returns 0, or the error number with which some packets did not leave. */
  int flushAndUnlock() {
    try {
      endBatch();
      send();
      return error;
    } finally {
      error = 0;
      taken.setRelease(false);
    }
  }

  /** After this, nothing touches the socket. */
  void close() {
    lock();
    closed = true;
    flushAndUnlock();
  }

  Packet begin(Sender sender, int opcode, int queuePair, int sequence, int payloadLength) {
    int length = Packet.lengthOf(opcode, payloadLength);
    if (packets > 0 && !fitsBatch(sender, length)) {
      endBatch();
      if (batches == MAX_BATCHES || end >= FLUSH_BYTES) {
        send();
      }
    }
    return packet.format(end, opcode, queuePair, sequence, payloadLength);
  }

  void commit(Sender sender) {
    if (packets == 0) {
      peer.set(sender.peer.high(), sender.peer.low(), sender.peer.port());
      hopLimit = sender.hopLimit;
      trafficClass = sender.trafficClass;
      segment = packet.length();
    }
    if (sender.statesIpId) {
      packet.stateIpId(packets);
    }
    crc.seal(packet, local, peer, packets++);
    end += packet.length();
  }

  private boolean fitsBatch(Sender sender, int length) {
    return length <= segment
        && end - start == packets * segment
        && packets < maxPackets
        && end - start + length <= MAX_BATCH_BYTES
        && peer.isSame(sender.peer)
        && hopLimit == sender.hopLimit
        && trafficClass == sender.trafficClass;
  }

  private void endBatch() {
    if (packets > 0) {
      messages.setData(batches, start, end - start, segment);
      messages.setDestination(batches, local.isIpv6(), peer.high(), peer.low(), peer.port(), scope);
      messages.setIpFields(batches, local.isIpv6(), hopLimit, trafficClass);
      batches++;
      packets = 0;
      start = end;
    }
  }

  private void send() {
    // An ICMP error for an earlier packet fails one call, so each batch has a second try.
    boolean retried = false;
    for (int next = 0; next < batches && !closed; ) {
      int result = messages.send(socket, next, batches - next);
      if (result < batches - next) {
        onError.run();
      }
      if (result > 0) {
        next += result;
        retried = false;
      } else if (retried) {
        error = -result;
        // The route cannot segment, as under IPsec.
        maxPackets = error == Errno.EIO ? 1 : maxPackets;
        next++;
        retried = false;
      } else {
        retried = true;
      }
    }
    batches = 0;
    start = 0;
    end = 0;
  }
}
