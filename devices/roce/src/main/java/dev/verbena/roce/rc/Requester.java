package dev.verbena.roce.rc;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Counter;
import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.PacketSink;
import dev.verbena.roce.wire.Syndrome;
import dev.verbena.soft.SendQueue;
import dev.verbena.soft.SendSlot;
import dev.verbena.soft.SoftConnection;
import dev.verbena.soft.Transfers;
import java.lang.foreign.MemorySegment;

/** Sends the send queue's requests, completes them by the peer's answers, and goes back on loss. */
final class Requester {
  /** A counted try at a receiver that is not ready waits this long; endless ones work up to it. */
  private static final long LONG_PAUSE_NS = 20_000_000;

  private final SoftConnection connection;
  private final SendQueue sends;
  private final RcParameters parameters;
  private final SendWindow window;
  private final RetryTimer timer;
  private final Segmenter segmenter;
  private final MemorySegment word = MemorySegment.ofArray(new long[1]);

  // The oldest unanswered packet, the next to send, and the first that was never sent.
  private long acked;
  private long next;
  private long unsent;

  /** The request that {@link #next} belongs to. */
  private long cursor;

  /** The peer has been asked to answer all packets before this. */
  private long asked;

  private int readsOut;
  private int sinceAckRequest;
  private int notReadyCount;

  /** The latest answer beyond a missing one. A lower one belongs to a later try. */
  private long pastGap = RcTransport.NEVER;

  /** Only the oldest packet is sent, until it is answered. */
  private boolean probing;

  private boolean pausedForReceiver;

  /** The request at the cursor has lost its memory, and fails once it is the oldest. */
  private boolean stalled;

  Requester(SoftConnection connection, RcParameters parameters, PacketSink sink, RetryTimer timer) {
    this.connection = connection;
    this.parameters = parameters;
    sends = connection.sends();
    window = new SendWindow(parameters);
    this.timer = timer;
    segmenter = new Segmenter(parameters, sink, window.readChunk());
    acked = parameters.firstOut();
    next = acked;
    unsent = acked;
    asked = acked;
  }

  boolean isIdle() {
    return acked == unsent;
  }

  long dueNs() {
    return timer.dueNs();
  }

  boolean canSend() {
    boolean starting = cursor == sends.started();
    if ((starting && !sends.hasUnstarted()) || stalled || pausedForReceiver || isFull(next)) {
      return false;
    } else if (next < unsent || readsOut == 0) {
      return true;
    }
    SendSlot request = sends.slot(cursor);
    return !(starting && request.has(SendRequest.FENCED))
        && !(Segmenter.isReadOrAtomic(request) && readsOut >= parameters.readsOut());
  }

  /** Sends one turn's packets. */
  void transmit(long nowNs) {
    int turn = window.turn();
    int count = 0;
    while (count < turn && canSend() && sendNext(turn, nowNs)) {
      count++;
    }
  }

  void sendProbe() {
    segmenter.sendProbe(acked - 1);
  }

  /** Acts on the timer, which has run out. */
  void expire(long nowNs) {
    if (pausedForReceiver) {
      resume(nowNs);
    } else if (asked <= acked) {
      // The peer owes no answer, so its silence is no sign of loss.
      asked = unsent;
      sendProbe();
      timer.restart(nowNs);
    } else if (timer.backOff(nowNs)) {
      // One silence is more often a peer that was descheduled than a full network.
      if (timer.retries() > 1) {
        window.shrink();
      }
      probing = true;
      goBack();
    } else {
      connection.failSend(Status.RETRIES_EXCEEDED);
    }
  }

  void receive(Packet packet, long nowNs) {
    if (packet.opcode() == Opcode.ACKNOWLEDGE) {
      acknowledge(packet.syndrome(), packet.sequence(), nowNs);
      return;
    }
    long sequence = RcParameters.widen(packet.sequence(), acked);
    if (sequence >= acked && sequence < unsent && reach(sequence, nowNs)) {
      SendSlot request = sends.slot(sends.finished());
      Status status = store(packet, request, sequence);
      if (status == Status.SUCCESS) {
        readsOut -= segmenter.after(request, sequence) == sequence + 1 ? 1 : 0;
        advance(request, sequence + 1, nowNs);
      } else {
        connection.failSend(status);
      }
    }
  }

  void acknowledge(int syndrome, int wireSequence, long nowNs) {
    long sequence = RcParameters.widen(wireSequence, acked);
    if (sequence < acked
        && !isIdle()
        && sequence >= sends.slot(sends.finished()).mark
        && Syndrome.isRefusal(syndrome)) {
      // Linux refuses a read that it has begun to answer by the number of the request.
      connection.failSend(Refusal.statusOf(syndrome));
      return;
    } else if (sequence < acked || sequence >= unsent) {
      return;
    } else if (Syndrome.isAck(syndrome)) {
      reach(sequence + 1, nowNs);
      return;
    }
    boolean reached = reach(sequence, nowNs);
    if (Syndrome.isNotReady(syndrome)) {
      if (reached && !pausedForReceiver) {
        pause(syndrome, nowNs);
      }
    } else if (syndrome != Syndrome.SEQUENCE_ERROR) {
      if (sequence < segmenter.end(sends.slot(sends.finished()))) {
        connection.failSend(Refusal.statusOf(syndrome));
      }
    } else if (pausedForReceiver) {
      resume(nowNs);
    } else if (reached) {
      recover();
    }
  }

  private boolean isFull(long upTo) {
    return upTo - acked >= (probing ? 1 : window.size());
  }

  /** An acknowledgement that nothing waits for would only slow the peer's reply. */
  private boolean isAwaited(SendSlot request) {
    return !request.has(SendRequest.UNSIGNALLED) || next < unsent || sends.isHalfFull();
  }

  private boolean sendNext(int turn, long nowNs) {
    SendSlot request = sends.slot(cursor);
    if (cursor == sends.started()) {
      request.mark = next;
      sends.start();
    }
    long after = segmenter.after(request, next);
    boolean last = after == segmenter.end(request);
    boolean fetch = Segmenter.isReadOrAtomic(request);
    boolean wantsAck =
        (last && isAwaited(request)) || fetch || ++sinceAckRequest >= turn || isFull(after);
    if (!segmenter.send(request, next, wantsAck)) {
      stalled = true;
      if (cursor == sends.finished()) {
        connection.failSend(Status.LOCAL_PROTECTION_ERROR);
      }
      return false;
    }
    if (next < unsent) {
      connection.counters().add(Counter.PACKETS_RESENT, 1);
    } else {
      if (isIdle()) {
        timer.restart(nowNs);
      }
      if (wantsAck) {
        timer.time(next, nowNs);
        asked = after;
      }
      readsOut += fetch ? 1 : 0;
      unsent = after;
    }
    sinceAckRequest = wantsAck ? 0 : sinceAckRequest;
    cursor += last ? 1 : 0;
    next = after;
    return true;
  }

  /**
   * Takes it that the peer has run every packet before a number. Returns false if an answer to a
   * read or an atomic among them is missing, and then asks again (IBTA volume 1, 9.7.6.1).
   */
  private boolean reach(long sequence, long nowNs) {
    while (acked < sequence) {
      SendSlot request = sends.slot(sends.finished());
      if (Segmenter.isReadOrAtomic(request)) {
        if (sequence < pastGap) {
          recover();
        }
        pastGap = sequence;
        return false;
      }
      advance(request, Math.min(sequence, segmenter.end(request)), nowNs);
    }
    return true;
  }

  private Status store(Packet packet, SendSlot request, long sequence) {
    boolean stored;
    if (!Segmenter.isReadOrAtomic(request)
        || packet.has(Opcode.ATOMIC) == (request.operation() == Operation.READ)) {
      return Status.BAD_RESPONSE;
    } else if (packet.has(Opcode.ATOMIC)) {
      word.set(JAVA_LONG, 0, packet.original());
      stored = Transfers.scatter(word, 0, request.pieces(), 0, Long.BYTES);
    } else if (packet.payloadLength() != segmenter.payload(request, sequence)) {
      return Status.BAD_RESPONSE;
    } else {
      stored =
          Transfers.scatter(
              packet.memory(),
              packet.payloadOffset(),
              request.pieces(),
              segmenter.position(request, sequence),
              packet.payloadLength());
    }
    return stored ? Status.SUCCESS : Status.LOCAL_PROTECTION_ERROR;
  }

  /** Moves the oldest unanswered number on, within or to the end of the oldest request. */
  private void advance(SendSlot request, long to, long nowNs) {
    window.grow(to - acked);
    acked = to;
    if (to == segmenter.end(request)) {
      sends.finish();
    }
    if (next <= acked) {
      goBack();
    }
    probing = false;
    pausedForReceiver = false;
    stalled = false;
    pastGap = RcTransport.NEVER;
    notReadyCount = 0;
    timer.answered(acked, nowNs);
    if (isIdle()) {
      timer.set(RcTransport.NEVER);
    } else {
      timer.restart(nowNs);
    }
  }

  private void recover() {
    window.shrink();
    timer.sawLoss();
    goBack();
  }

  private void goBack() {
    next = acked;
    cursor = sends.finished();
    stalled = false;
  }

  private void pause(int syndrome, long nowNs) {
    int allowed = connection.options().receiverNotReadyRetries();
    boolean endless = allowed == ConnectionOptions.RETRY_FOREVER;
    if (!endless && notReadyCount == allowed) {
      connection.failSend(Status.RECEIVER_NOT_READY);
      return;
    }
    long askedNs = Syndrome.pauseNs(syndrome);
    long ownNs = endless ? Math.min(LONG_PAUSE_NS, askedNs << notReadyCount) : LONG_PAUSE_NS;
    notReadyCount = Math.min(notReadyCount + 1, 16);
    timer.set(nowNs + Math.max(askedNs, ownNs));
    pausedForReceiver = true;
    probing = true;
    goBack();
  }

  private void resume(long nowNs) {
    pausedForReceiver = false;
    timer.restart(nowNs);
  }
}
