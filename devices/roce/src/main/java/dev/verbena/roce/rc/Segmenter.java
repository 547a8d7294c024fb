package dev.verbena.roce.rc;

import dev.verbena.core.Operation;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.PacketSink;
import dev.verbena.soft.SendSlot;
import dev.verbena.soft.Transfers;

/**
 * Cuts requests into packets. A started request's {@code mark} is its first sequence number.
 *
 * <p>Nothing paces the answer to a read, so a long one is asked for in chunks. Their bounds are
 * fixed, because a repeated request must lie inside the one that it repeats.
 */
final class Segmenter {
  private final RcParameters parameters;
  private final PacketSink sink;
  private final int readChunk;

  Segmenter(RcParameters parameters, PacketSink sink, int readChunk) {
    this.parameters = parameters;
    this.sink = sink;
    this.readChunk = readChunk;
  }

  /** Returns the sequence number after a request's last. */
  long end(SendSlot request) {
    return request.mark + parameters.packets(request.length());
  }

  /** Returns the sequence number after those that a request's packet takes up. */
  long after(SendSlot request, long sequence) {
    return request.operation() == Operation.READ
        ? Math.min(end(request), sequence + readChunk - (sequence - request.mark) % readChunk)
        : sequence + 1;
  }

  /** Returns the first sequence number of the request's packet that takes up a given one. */
  long start(SendSlot request, long sequence) {
    return request.operation() == Operation.READ
        ? sequence - (sequence - request.mark) % readChunk
        : sequence;
  }

  /** Returns where a packet's data lies in its request. */
  long position(SendSlot request, long sequence) {
    return (sequence - request.mark) * parameters.mtu();
  }

  int payload(SendSlot request, long sequence) {
    return (int) Math.min(parameters.mtu(), request.length() - position(request, sequence));
  }

  /**
   * Sends one packet of a request, or returns false if its memory is gone.
   *
   * @param after the number after the last that a read asks for
   */
  boolean send(SendSlot request, long sequence, long after, boolean wantsAck) {
    Packet packet;
    if (request.isReadOrAtomic()) {
      packet = fetch(request, sequence, after);
    } else {
      packet = carry(request, sequence);
      if (!Transfers.gather(
          request,
          position(request, sequence),
          packet.memory(),
          packet.payloadOffset(),
          packet.payloadLength())) {
        return false;
      }
    }
    if (wantsAck) {
      packet.requestAck();
    }
    sink.commit();
    return true;
  }

  /** Repeats an old number in a write of nothing, which any responder only acknowledges. */
  void sendProbe(long sequence) {
    Packet packet = begin(Opcode.WRITE_ONLY, sequence, 0);
    packet.setTransfer(0, 0, 0);
    packet.requestAck();
    sink.commit();
  }

  private Packet fetch(SendSlot request, long sequence, long after) {
    if (request.operation() == Operation.READ) {
      long from = position(request, sequence);
      long to = Math.min(request.length(), position(request, after));
      Packet packet = begin(Opcode.READ_REQUEST, sequence, 0);
      packet.setTransfer(request.remoteAddress() + from, request.remoteKey(), to - from);
      return packet;
    }
    boolean swap = request.operation() == Operation.COMPARE_AND_SWAP;
    Packet packet = begin(swap ? Opcode.COMPARE_AND_SWAP : Opcode.FETCH_AND_ADD, sequence, 0);
    packet.setAtomic(
        request.remoteAddress(),
        request.remoteKey(),
        request.operand(),
        swap ? request.expected() : 0);
    return packet;
  }

  private Packet carry(SendSlot request, long sequence) {
    boolean last = sequence + 1 == end(request);
    int opcode = opcode(request, sequence == request.mark, last);
    Packet packet = begin(opcode, sequence, payload(request, sequence));
    if (packet.has(Opcode.RETH)) {
      packet.setTransfer(request.remoteAddress(), request.remoteKey(), request.length());
    }
    if (packet.has(Opcode.IMMEDIATE | Opcode.INVALIDATE)) {
      packet.setTag(request.tag());
    }
    if (last && request.has(SendRequest.SOLICITED) && packet.has(Opcode.SEND | Opcode.IMMEDIATE)) {
      packet.solicit();
    }
    return packet;
  }

  private static int opcode(SendSlot request, boolean first, boolean last) {
    if (last && request.has(SendRequest.INVALIDATE)) {
      return first ? Opcode.SEND_ONLY_INVALIDATE : Opcode.SEND_LAST_INVALIDATE;
    }
    // The opcodes of writes follow those of sends in the same order.
    int kind = request.operation() == Operation.WRITE ? Opcode.WRITE_FIRST : Opcode.SEND_FIRST;
    if (!last) {
      return kind + (first ? Opcode.SEND_FIRST : Opcode.SEND_MIDDLE);
    } else if (request.has(SendRequest.IMMEDIATE)) {
      return kind + (first ? Opcode.SEND_ONLY_IMMEDIATE : Opcode.SEND_LAST_IMMEDIATE);
    }
    return kind + (first ? Opcode.SEND_ONLY : Opcode.SEND_LAST);
  }

  private Packet begin(int opcode, long sequence, int payloadLength) {
    return sink.begin(opcode, parameters.peerQueuePair(), (int) sequence, payloadLength);
  }
}
