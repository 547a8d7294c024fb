package dev.verbena.iwarp.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.Pieces;
import dev.verbena.runtime.Rings;
import dev.verbena.soft.SendQueue;
import dev.verbena.soft.SendSlot;
import dev.verbena.soft.Transfers;
import java.lang.foreign.MemorySegment;

/**
 * This end's reads and atomics that await their answers, which come in order. A read names its own
 * sequence number as the STag of its sink, so no key of this end is given away, and an answer can
 * reach nothing but the oldest read's buffer.
 */
final class OutboundReadQueue {
  /** A request's {@link SendSlot#progress} once it has its answer. */
  static final long ANSWERED = -1;

  /** Stands for a request's number, for an empty read that the engine makes on its own. */
  private static final long PROBE = -1;

  private static final Pieces NOWHERE = new Pieces(0);

  private final SendQueue sends;
  private final Framer framer;
  private final long[] numbers;
  private int nextSequence = 1;
  private int oldestSequence = 1;
  private int atomicAnswerSequence = 1;
  private long received;
  private long latestAnswered = -1;

  OutboundReadQueue(SendQueue sends, Framer framer, int most) {
    this.sends = sends;
    this.framer = framer;
    numbers = new long[Rings.sizeFor(most)];
  }

  int outstanding() {
    return nextSequence - oldestSequence;
  }

  int nextSequence() {
    return nextSequence;
  }

  /** Returns the number of the latest request to be answered. All before it have been run. */
  long latestAnswered() {
    return latestAnswered;
  }

  /** Forgets the requests that the peer dropped. */
  void abandon() {
    oldestSequence = nextSequence;
    received = 0;
  }

  /** Stages a read of no bytes, which needs no key (RFC 5040, 5.2). */
  void probe(int key, long address) {
    read(PROBE, 0, key, address);
  }

  void request(long number, SendSlot slot) {
    slot.progress = 0;
    if (slot.operation() == Operation.READ) {
      read(number, (int) slot.length(), slot.remoteKey(), slot.remoteAddress());
      return;
    }
    boolean swap = slot.operation() == Operation.COMPARE_AND_SWAP;
    int sequence = enlist(number);
    long at = framer.begin(Rdmap.ATOMIC_REQUEST, sequence, Rdmap.ATOMIC_BYTES);
    MemorySegment to = framer.memory();
    to.set(
        StagingBuffer.INT,
        at + Rdmap.ATOMIC_KIND,
        swap ? Rdmap.COMPARE_AND_SWAP : Rdmap.FETCH_AND_ADD);
    to.set(StagingBuffer.INT, at + Rdmap.ATOMIC_ID, sequence);
    to.set(StagingBuffer.INT, at + Rdmap.ATOMIC_KEY, slot.remoteKey());
    to.set(StagingBuffer.LONG, at + Rdmap.ATOMIC_ADDRESS, slot.remoteAddress());
    to.set(StagingBuffer.LONG, at + Rdmap.ATOMIC_OPERAND, slot.operand());
    to.set(StagingBuffer.LONG, at + Rdmap.ATOMIC_OPERAND_MASK, swap ? -1 : 0);
    to.set(StagingBuffer.LONG, at + Rdmap.ATOMIC_EXPECTED, swap ? slot.expected() : 0);
    to.set(StagingBuffer.LONG, at + Rdmap.ATOMIC_EXPECTED_MASK, -1);
    framer.end(Rdmap.ATOMIC_BYTES);
  }

  /** Checks a frame of a read's answer. */
  void admit(Header header, Placement placement) {
    if (outstanding() == 0 || isAtomic(oldest())) {
      throw Fault.ofProtocol(Terminate.OPCODE);
    }
    Pieces pieces = oldest() == PROBE ? NOWHERE : sends.slot(oldest()).pieces();
    long end = received + header.payload;
    // RFC 5041, 5.2: an empty frame's STag and offset are not checked.
    if (header.payload > 0 && header.key != oldestSequence) {
      throw badAnswer(Terminate.SINK_KEY);
    } else if ((header.payload > 0 && header.offset != received)
        || end > pieces.total()
        || (header.isLast() && end < pieces.total())) {
      throw badAnswer(Terminate.SINK_BOUNDS);
    }
    placement.set(pieces, received);
  }

  void placed(Header header) {
    received += header.payload;
    if (header.isLast()) {
      answered();
    }
  }

  /** Takes an atomic's answer. */
  void found(Header header, MemorySegment bytes, long body) {
    header.checkWhole(atomicAnswerSequence, Rdmap.FOUND_BYTES);
    if (outstanding() == 0 || !isAtomic(oldest())) {
      throw Fault.ofProtocol(Terminate.OPCODE);
    } else if (bytes.get(StagingBuffer.INT, body + Rdmap.FOUND_ID) != oldestSequence) {
      throw badAnswer(Terminate.MALFORMED);
    }
    long value = body + Rdmap.FOUND_VALUE;
    bytes.set(JAVA_LONG_UNALIGNED, value, bytes.get(StagingBuffer.LONG, value));
    if (!Transfers.scatter(bytes, value, sends.slot(oldest()).pieces(), 0, Long.BYTES)) {
      throw memoryGone();
    }
    atomicAnswerSequence++;
    answered();
  }

  Fault memoryGone() {
    return failOldest(Status.LOCAL_PROTECTION_ERROR, Terminate.LOCAL_FAILURE);
  }

  /** Returns whether a header that a Terminate quotes is that of the oldest unfinished request. */
  boolean isOldestRequest(Header quoted) {
    return outstanding() > 0
        && oldest() == sends.finished()
        && !quoted.isTagged()
        && quoted.queue == Rdmap.queue(Rdmap.READ_REQUEST)
        && quoted.sequence == oldestSequence;
  }

  private void read(long number, int length, int key, long address) {
    int sequence = enlist(number);
    long at = framer.begin(Rdmap.READ_REQUEST, sequence, Rdmap.READ_BYTES);
    MemorySegment to = framer.memory();
    to.set(StagingBuffer.INT, at + Rdmap.READ_SINK_KEY, sequence);
    to.set(StagingBuffer.LONG, at + Rdmap.READ_SINK_ADDRESS, 0);
    to.set(StagingBuffer.INT, at + Rdmap.READ_LENGTH, length);
    to.set(StagingBuffer.INT, at + Rdmap.READ_SOURCE_KEY, key);
    to.set(StagingBuffer.LONG, at + Rdmap.READ_SOURCE_ADDRESS, address);
    framer.end(Rdmap.READ_BYTES);
  }

  private int enlist(long number) {
    numbers[nextSequence & (numbers.length - 1)] = number;
    return nextSequence++;
  }

  private long oldest() {
    return numbers[oldestSequence & (numbers.length - 1)];
  }

  private boolean isAtomic(long number) {
    return number != PROBE && sends.slot(number).operation() != Operation.READ;
  }

  private void answered() {
    if (oldest() != PROBE) {
      latestAnswered = oldest();
      sends.slot(latestAnswered).progress = ANSWERED;
    }
    oldestSequence++;
    received = 0;
  }

  private Fault badAnswer(Terminate reason) {
    return oldest() == PROBE ? Fault.ofProtocol(reason) : failOldest(Status.BAD_RESPONSE, reason);
  }

  private Fault failOldest(Status status, Terminate reason) {
    latestAnswered = oldest();
    return Fault.ofRequest(oldest(), status, reason);
  }
}
