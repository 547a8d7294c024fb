package dev.verbena.iwarp.engine;

import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.iwarp.engine.Framer.Outcome;
import dev.verbena.soft.SendQueue;
import dev.verbena.soft.SendSlot;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Sends the requests of the send queue, and finishes them. A send or a write to a foreign peer is
 * finished once the stream has it, and its {@link SendSlot#mark} is a position in the stream. To a
 * verbena peer it is finished once that has run it, and the mark is a count of messages.
 */
final class Requester {
  private final SendQueue sends;
  private final Framer framer;
  private final OutboundReadQueue outboundReads;
  private final PeerState peer;
  private final int ord;

  /** The request to send next. It is behind the queue's own mark while requests go again. */
  private long next;

  private int sequence = 1;
  private boolean midMessage;

  /** Why the next request cannot be sent. It fails when those before it have finished. */
  private @Nullable Status failure;

  // Counts of messages.
  private long sent;
  private long ran;
  private long asked;
  private long wanted;

  // From Note.NOT_READY until the requests start again.
  private boolean paused;
  private boolean resumed;

  Requester(
      SendQueue sends, Framer framer, OutboundReadQueue outboundReads, PeerState peer, int ord) {
    this.sends = sends;
    this.framer = framer;
    this.outboundReads = outboundReads;
    this.peer = peer;
    this.ord = ord;
  }

  boolean isMidMessage() {
    return midMessage;
  }

  boolean hasUnfinished() {
    return sends.hasInFlight() || sends.hasUnstarted();
  }

  /** Returns whether {@link #step} has something to do. */
  boolean isReady() {
    if (midMessage || paused) {
      return midMessage || resumed;
    } else if ((next == sends.started() && !sends.hasUnstarted())
        || !peer.isReady
        || failure != null) {
      return false;
    }
    SendSlot slot = sends.slot(next);
    int outstanding = outboundReads.outstanding();
    return outstanding == 0
        || !(slot.has(SendRequest.FENCED) || (outstanding >= ord && slot.isReadOrAtomic()));
  }

  /** Frames the next request, or more of it. Returns false if it must go on later. */
  boolean step() throws IOException {
    if (paused && !(midMessage && framer.isInRun())) {
      rewind();
      return true;
    }
    SendSlot slot = sends.slot(next);
    if (slot.isReadOrAtomic()) {
      fetch(slot);
      return true;
    } else if (!midMessage) {
      begin(slot);
    }
    Outcome outcome = framer.advance(slot);
    midMessage = outcome == Outcome.MORE;
    if (outcome == Outcome.DONE) {
      end(slot);
    } else if (outcome == Outcome.MEMORY_GONE) {
      if (framer.isInRun()) {
        throw Fault.ofRequest(next, Status.LOCAL_PROTECTION_ERROR, Terminate.LOCAL_FAILURE);
      }
      refuse(Status.LOCAL_PROTECTION_ERROR);
    }
    return !midMessage;
  }

  /**
   * Asks the peer for an acknowledgement, if the application waits for a completion or for room.
   */
  void askIfDue() {
    if (sent > asked && (wanted > asked || (ran >= asked && sent > ran && sends.isHalfFull()))) {
      ask(sent);
    }
  }

  /** Finishes the requests that can be. */
  void finish() {
    long reached = peer.isVerbena ? ran : framer.written();
    for (long number = sends.finished(); number < next; number++) {
      SendSlot slot = sends.slot(number);
      if (slot.isReadOrAtomic()
          ? slot.progress != OutboundReadQueue.ANSWERED
          : slot.mark > reached && number > outboundReads.latestAnswered()) {
        return;
      }
      if (peer.isVerbena) {
        ran = Math.max(ran, slot.mark);
      }
      sends.finish();
    }
  }

  /** Fails the request that cannot be sent, if its turn has come. */
  void checkFailure() {
    if (failure != null && next == sends.finished()) {
      throw Fault.ofRequest(next, failure, Terminate.LOCAL_FAILURE);
    }
  }

  void ran(long count) {
    if (count < 0 || count > sent) {
      throw Fault.ofProtocol(Terminate.MALFORMED);
    }
    ran = Math.max(ran, count);
    finish();
  }

  void pause(long count) {
    ran(count);
    paused = true;
  }

  void resume() {
    resumed = paused;
  }

  private void rewind() {
    midMessage = false;
    if (resumed) {
      finish();
      next = sends.finished();
      failure = null;
      outboundReads.abandon();
      sent = ran;
      asked = ran;
      wanted = ran;
      paused = false;
      resumed = false;
      framer.control(
          ControlMessage.AGAIN,
          (long) sequence << 32 | Integer.toUnsignedLong(outboundReads.nextSequence()));
    }
  }

  private void fetch(SendSlot slot) {
    if (ord == 0) {
      refuse(Status.REMOTE_INVALID_REQUEST);
      return;
    }
    outboundReads.request(next, slot);
    slot.mark = ++sent;
    // Its answer is an acknowledgement for all before it, though one that may be long in coming.
    if (wanted <= asked) {
      asked = sent;
    }
    pass();
  }

  private void begin(SendSlot slot) {
    boolean immediate = slot.has(SendRequest.IMMEDIATE);
    if (slot.operation() == Operation.WRITE) {
      boolean likeControl = peer.isVerbena && slot.length() == 0;
      framer.message.setTagged(
          Rdmap.WRITE, likeControl ? 0 : slot.remoteKey(), slot.remoteAddress());
    } else {
      boolean invalidate = slot.has(SendRequest.INVALIDATE);
      int plain = slot.has(SendRequest.SOLICITED) ? Rdmap.SEND_SOLICITED : Rdmap.SEND;
      framer.message.setUntagged(
          invalidate ? plain + 1 : plain, invalidate ? slot.tag() : 0, sequence++);
      if (immediate && peer.isVerbena) {
        framer.control(ControlMessage.IMMEDIATE, slot.tag());
      }
    }
    // Asking beforehand saves a large message a second write.
    if (framer.isLarge(slot.length()) && !immediate && !slot.has(SendRequest.UNSIGNALLED)) {
      ask(sent + 1);
    }
    framer.start(slot.length());
  }

  private void end(SendSlot slot) {
    sent++;
    if (slot.has(SendRequest.IMMEDIATE)
        && (slot.operation() == Operation.WRITE || !peer.isVerbena)) {
      int opcode = slot.has(SendRequest.SOLICITED) ? Rdmap.IMMEDIATE_SOLICITED : Rdmap.IMMEDIATE;
      long at = framer.begin(opcode, sequence++, Rdmap.IMMEDIATE_BYTES);
      framer.memory().set(StagingBuffer.LONG, at, (long) slot.tag() << 32);
      framer.end(Rdmap.IMMEDIATE_BYTES);
      sent++;
    }
    slot.mark = peer.isVerbena ? sent : framer.written() + framer.staged();
    if (!slot.has(SendRequest.UNSIGNALLED)) {
      wanted = sent;
    }
    pass();
  }

  private void pass() {
    if (next++ == sends.started()) {
      sends.start();
    }
  }

  private void refuse(Status status) {
    failure = status;
    ask(sent);
  }

  private void ask(long count) {
    asked = count;
    if (peer.isVerbena) {
      framer.control(ControlMessage.ASK, count);
    }
  }
}
