package dev.verbena.iwarp.engine;

import dev.verbena.iwarp.engine.StreamParameters.Opening;
import java.lang.foreign.MemorySegment;

/** Hands each arriving frame to the part of the engine that it is for. */
final class Dispatcher {
  private final PeerState peer;
  private final Requester requester;
  private final OutboundReadQueue outboundReads;
  private final Responder responder;
  private final Acknowledger acknowledger;
  private final Opening opening;

  Dispatcher(
      PeerState peer,
      Requester requester,
      OutboundReadQueue outboundReads,
      Responder responder,
      Acknowledger acknowledger,
      Opening opening) {
    this.peer = peer;
    this.requester = requester;
    this.outboundReads = outboundReads;
    this.responder = responder;
    this.acknowledger = acknowledger;
    this.opening = opening;
  }

  boolean isControl(Header header) {
    return header.payload == 0
        && header.isTagged()
        && header.opcode() == Rdmap.WRITE
        && (peer.isVerbena
            ? ControlMessage.isKind(header.key)
            : !peer.isReady
                && opening == Opening.EMPTY_READ
                && ControlMessage.isGreeting(header.key, header.offset));
  }

  void takeControl(int kind, long value) {
    switch (kind) {
      case ControlMessage.HELLO -> peer.greeted(value);
      case ControlMessage.RAN -> requester.ran(value);
      case ControlMessage.ASK -> acknowledger.ask(value);
      case ControlMessage.IMMEDIATE -> responder.expectImmediate((int) value);
      case ControlMessage.NOT_READY -> requester.pause(value);
      case ControlMessage.READY -> requester.resume();
      case ControlMessage.AGAIN -> responder.restart((int) (value >> 32), (int) value);
      default -> {
        requester.ran(value & ((1L << ControlMessage.COUNT_BITS) - 1));
        int code = (int) (value >>> ControlMessage.COUNT_BITS);
        throw code == ControlMessage.ORDERLY
            ? Fault.disconnected()
            : Fault.terminated(code, requester.hasUnfinished());
      }
    }
  }

  /** Returns whether the frame is of a request that the peer will send again. */
  boolean drops(Header header) {
    int opcode = header.opcode();
    return acknowledger.isDropping()
        && opcode != Rdmap.READ_RESPONSE
        && opcode != Rdmap.ATOMIC_RESPONSE
        && opcode != Rdmap.TERMINATE;
  }

  /**
   * Checks a frame that carries data and finds its place, or returns false if it must wait for a
   * receive. It can be called any number of times for one frame.
   *
   * @param run how many bytes are promised from this frame on, if any
   */
  boolean admit(Header header, long run, Placement placement) {
    switch (header.opcode()) {
      case Rdmap.WRITE -> responder.admitWrite(header, run, placement);
      case Rdmap.READ_RESPONSE -> outboundReads.admit(header, placement);
      default -> {
        return responder.admitSend(header, placement);
      }
    }
    return true;
  }

  /** The admitted frame's payload is in its place. */
  void placed(Header header) {
    switch (header.opcode()) {
      case Rdmap.WRITE -> responder.wrote(header);
      case Rdmap.READ_RESPONSE -> outboundReads.placed(header);
      default -> responder.received(header);
    }
    peer.isReady = true;
  }

  /** The admitted frame's place is no longer there. */
  Fault memoryGone(Header header) {
    return switch (header.opcode()) {
      case Rdmap.WRITE -> Fault.refusing(Terminate.SINK_KEY);
      case Rdmap.READ_RESPONSE -> outboundReads.memoryGone();
      default -> responder.receiveGone();
    };
  }

  /** Runs a frame that carries no data, or returns false if it must wait for a receive. */
  boolean run(Header header, MemorySegment bytes, long body) {
    switch (header.opcode()) {
      case Rdmap.READ_REQUEST -> responder.read(header, bytes, body);
      case Rdmap.ATOMIC_REQUEST -> responder.atomic(header, bytes, body);
      case Rdmap.ATOMIC_RESPONSE -> outboundReads.found(header, bytes, body);
      case Rdmap.TERMINATE -> throw terminated(header, bytes, body);
      default -> {
        if (!responder.immediate(header, bytes, body)) {
          return false;
        }
      }
    }
    peer.isReady = true;
    return true;
  }

  private Fault terminated(Header header, MemorySegment bytes, long body) {
    if (header.payload < Integer.BYTES) {
      return Fault.peerLost("it sent a Terminate with no reason");
    }
    requester.finish();
    int word = bytes.get(StagingBuffer.INT, body);
    Header quoted = new Header();
    boolean aboutOldest =
        (word & Terminate.HAS_DDP_HEADER) != 0
            && quoted.read(bytes, (int) body + Integer.BYTES, header.payload - Integer.BYTES)
            && outboundReads.isOldestRequest(quoted);
    return Fault.terminated(word >>> 16, aboutOldest);
  }
}
