package dev.verbena.iwarp.engine;

import dev.verbena.core.Access;
import dev.verbena.core.Status;
import dev.verbena.core.spi.Pieces;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.soft.Key;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.Receives;
import dev.verbena.soft.SoftConnection;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;

/** Checks and runs the peer's requests. A frame that is refused has touched no memory. */
final class Responder {
  private final SoftConnection connection;
  private final Receives receives;
  private final Framer framer;
  private final PeerState peer;
  private final InboundReadQueue inboundReads;
  private final Acknowledger acknowledger;
  private final Pieces target = new Pieces(1);

  // What comes next on DDP's queues 0 and 1.
  private int sendSequence = 1;
  private long sendOffset;
  private int fetchSequence = 1;

  private long writtenSoFar;

  /** The length of the write that immediate data would announce, if it came next. */
  private long lastWritten;

  private boolean hasImmediate;
  private int immediate;

  Responder(
      SoftConnection connection,
      Framer framer,
      PeerState peer,
      InboundReadQueue inboundReads,
      Acknowledger acknowledger) {
    this.connection = connection;
    this.framer = framer;
    this.peer = peer;
    this.inboundReads = inboundReads;
    this.acknowledger = acknowledger;
    receives = connection.receives();
  }

  void admitWrite(Header header, long run, Placement placement) {
    target.clear();
    // RFC 5041, 5.2: an empty frame's STag and offset are not checked.
    if (header.payload > 0) {
      long length = Math.max(run, header.payload);
      Key key =
          StagValidator.open(connection, header.key, header.offset, length, Access.REMOTE_WRITE);
      target.add(key.region(), key.offsetOf(header.offset), length);
      // A thread that sees this write must see the earlier ones.
      VarHandle.releaseFence();
    }
    placement.set(target, 0);
  }

  void wrote(Header header) {
    writtenSoFar += header.payload;
    if (header.isLast()) {
      lastWritten = writtenSoFar;
      writtenSoFar = 0;
      acknowledger.count();
    }
  }

  boolean admitSend(Header header, Placement placement) {
    header.checkPlace(sendSequence, sendOffset);
    if (!acknowledger.hasReceive()) {
      return false;
    }
    ReceiveSlot receive = current();
    if (sendOffset + header.payload > receive.pieces().total()) {
      throw Fault.ofReceive(receive, Status.LOCAL_LENGTH_ERROR, Terminate.TOO_LONG);
    } else if (Rdmap.invalidates(header.opcode()) && !connection.keys().mayInvalidate(header.key)) {
      throw Fault.refusing(Terminate.CANNOT_INVALIDATE);
    }
    placement.set(receive.pieces(), sendOffset);
    return true;
  }

  void received(Header header) {
    sendOffset += header.payload;
    if (!header.isLast()) {
      return;
    }
    int flags = solicited(header);
    int tag = 0;
    if (Rdmap.invalidates(header.opcode())) {
      if (!connection.keys().invalidate(header.key)) {
        throw Fault.refusing(Terminate.CANNOT_INVALIDATE);
      }
      flags |= SendRequest.INVALIDATE;
      tag = header.key;
    } else if (hasImmediate) {
      flags |= SendRequest.IMMEDIATE;
      tag = immediate;
    }
    complete(false, sendOffset, flags, tag);
  }

  Fault receiveGone() {
    return Fault.ofReceive(current(), Status.LOCAL_PROTECTION_ERROR, Terminate.PLACEMENT_FAILED);
  }

  /** Runs RFC 7306's Immediate Data, or returns false if it must wait for a receive. */
  boolean immediate(Header header, MemorySegment bytes, long body) {
    header.checkPlace(sendSequence, sendOffset);
    header.checkWhole(sendSequence, Rdmap.IMMEDIATE_BYTES);
    if (!acknowledger.hasReceive()) {
      return false;
    }
    int flags = solicited(header) | SendRequest.IMMEDIATE;
    complete(true, lastWritten, flags, bytes.get(StagingBuffer.INT, body));
    return true;
  }

  void expectImmediate(int value) {
    hasImmediate = true;
    immediate = value;
  }

  void restart(int nextSend, int nextFetch) {
    acknowledger.restart();
    sendSequence = nextSend;
    fetchSequence = nextFetch;
    hasImmediate = false;
  }

  void read(Header header, MemorySegment bytes, long body) {
    admitFetch(header, Rdmap.READ_BYTES);
    long length = Integer.toUnsignedLong(bytes.get(StagingBuffer.INT, body + Rdmap.READ_LENGTH));
    int key = bytes.get(StagingBuffer.INT, body + Rdmap.READ_SOURCE_KEY);
    long address = bytes.get(StagingBuffer.LONG, body + Rdmap.READ_SOURCE_ADDRESS);
    if (length > 0) {
      StagValidator.open(connection, key, address, length, Access.REMOTE_READ);
    }
    int sinkKey = bytes.get(StagingBuffer.INT, body + Rdmap.READ_SINK_KEY);
    long sinkAddress = bytes.get(StagingBuffer.LONG, body + Rdmap.READ_SINK_ADDRESS);
    inboundReads.addRead(sinkKey, sinkAddress, key, address, length);
    if (!peer.isReady && length == 0 && ControlMessage.isGreeting(key, address)) {
      peer.greeted(address);
      framer.control(
          ControlMessage.HELLO,
          ControlMessage.greeting(connection.options().receiverNotReadyRetries()));
    } else {
      acknowledger.count();
    }
  }

  void atomic(Header header, MemorySegment bytes, long body) {
    admitFetch(header, Rdmap.ATOMIC_BYTES);
    int id = bytes.get(StagingBuffer.INT, body + Rdmap.ATOMIC_ID);
    int value = bytes.get(StagingBuffer.INT, body + Rdmap.ATOMIC_KEY);
    long address = bytes.get(StagingBuffer.LONG, body + Rdmap.ATOMIC_ADDRESS);
    Key key = StagValidator.open(connection, value, address, Long.BYTES, Access.REMOTE_ATOMIC);
    inboundReads.addAtomic(id, Atomics.run(key.region(), key.offsetOf(address), bytes, body));
    acknowledger.count();
  }

  private void admitFetch(Header header, int length) {
    header.checkWhole(fetchSequence++, length);
    if (inboundReads.isFull()) {
      throw Fault.refusing(Terminate.SEQUENCE);
    }
  }

  private void complete(boolean byWrite, long length, int flags, int tag) {
    receives.succeed(current(), byWrite, length, flags, tag);
    sendSequence++;
    sendOffset = 0;
    lastWritten = 0;
    hasImmediate = false;
    acknowledger.count();
  }

  private ReceiveSlot current() {
    return Objects.requireNonNull(receives.current());
  }

  private static int solicited(Header header) {
    return Rdmap.isSolicited(header.opcode()) ? SendRequest.SOLICITED : 0;
  }
}
