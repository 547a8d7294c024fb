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
import java.util.concurrent.Semaphore;

/**
 * Sends the send queue's requests, and completes them by the peer's answers. After a loss it goes
 * back to the first missing packet, or leaves that to a {@link SelectiveResender}.
 */
final class Requester {
  /** A counted try at a receiver that is not ready waits this long; endless ones work up to it. */
  private static final long LONG_PAUSE_NS = 20_000_000;

  private final SoftConnection connection;
  private final SendQueue sends;
  private final RcParameters parameters;
  private final SendWindow window;
  private final RetryTimer timer;
  private final Segmenter segmenter;
  private final SelectiveResender resender;
  private final Pacer pacer = new Pacer();
  private final int span;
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

  Requester(
      SoftConnection connection,
      RcParameters parameters,
      PacketSink sink,
      RetryTimer timer,
      Semaphore reorderBytes) {
    this.connection = connection;
    this.parameters = parameters;
    sends = connection.sends();
    window = new SendWindow(parameters);
    this.timer = timer;
    segmenter = new Segmenter(parameters, sink, window.readChunk());
    resender = new SelectiveResender(connection, parameters, segmenter, window, reorderBytes);
    span = parameters.span();
    acked = parameters.firstOut();
    next = acked;
    unsent = acked;
    asked = acked;
  }

  boolean isIdle() {
    return acked == unsent;
  }

  /** Returns when {@link #expire} must run. */
  long dueNs() {
    return timer.dueNs();
  }

  Pacer pacer() {
    return pacer;
  }

  /** Notes that the network has marked some of this requester's data as congested. */
  void noteCongestion() {
    window.mark();
  }

  boolean canSend() {
    return !pacer.isHolding() && (resender.hasWork() || canSendNext());
  }

  /** Frees the memory that losses took, if nothing is missing or the connection has ended. */
  void release(boolean ended) {
    if (ended || acked >= resender.end()) {
      resender.release();
    }
  }

  private boolean canSendNext() {
    boolean starting = cursor == sends.started();
    if ((starting && !sends.hasUnstarted()) || stalled || pausedForReceiver || isFull(next)) {
      return false;
    } else if (next < unsent || readsOut == 0) {
      return true;
    }
    SendSlot request = sends.slot(cursor);
    return !(starting && request.has(SendRequest.FENCED))
        && !(takesReadPlace(request, starting) && readsOut >= parameters.readsOut());
  }

  /** Sends one turn's packets. */
  void transmit(long nowNs) {
    pacer.update(nowNs);
    if (pacer.isHolding()) {
      return;
    }
    int turn = window.turn();
    int resent = resender.hasWork() ? resendLost(turn, nowNs) : 0;
    if (resent > 0 && connection.hasEnded()) {
      return;
    } else if (window.intervalNs() == 0) {
      for (int count = resent; count < turn && canSendNext() && sendNext(turn, nowNs); ) {
        count++;
      }
    } else {
      // A read request is one packet, and is paced as all that it asks for.
      long count = resent;
      for (long from = next; count < turn && canSendNext() && sendNext(turn, nowNs); from = next) {
        count += next - from;
      }
      pacer.spend(Math.min(count, window.size()) * window.intervalNs(), canSendNext(), nowNs);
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
      if (timer.suggestsCongestion()) {
        window.halve();
      }
      if (parameters.selective() && !probing) {
        resender.resendEnds(acked, unsent);
      } else {
        probing = true;
        goBack();
      }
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
    if (sequence < acked || sequence >= unsent) {
      return;
    } else if (packet.opcode() == Opcode.SELECTIVE_ACKNOWLEDGE) {
      takeReport(packet, sequence, nowNs);
    } else if (reach(sequence, nowNs)) {
      if (takeAnswer(packet, nowNs) && acked < resender.end()) {
        takeKeptAnswers(nowNs);
      }
    } else if (parameters.selective()) {
      int before = resender.arrived();
      resender.keep(packet, sequence, acked);
      noteArrivals(before, nowNs);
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
    return upTo - acked >= (probing ? 1 : Math.min(span, window.size() + resender.arrived()));
  }

  /** A standard peer counts each chunk of a read against its limit; a selective one, each read. */
  private boolean takesReadPlace(SendSlot request, boolean starting) {
    return request.isReadOrAtomic() && (starting || !parameters.selective());
  }

  private int resendLost(int most, long nowNs) {
    int count = resender.resendLost(acked, next, unsent, most);
    if (count > 0) {
      timer.postpone(nowNs);
    }
    return count;
  }

  private void takeReport(Packet packet, long expected, long nowNs) {
    long seen = RcParameters.widen(packet.messageNumber(), expected);
    if (parameters.selective() && seen > expected && seen <= unsent) {
      reach(expected, nowNs);
      int before = resender.arrived();
      resender.report(packet, expected, seen);
      noteArrivals(before, nowNs);
    }
  }

  /** Packets that arrive out of order show as well as any that the connection moves. */
  private void noteArrivals(int before, long nowNs) {
    if (resender.arrived() > before && !pausedForReceiver) {
      noteAnswer(resender.end(), nowNs);
      timer.restart(nowNs);
    }
  }

  private void noteAnswer(long before, long nowNs) {
    long tripNs = timer.answered(before, nowNs);
    if (tripNs > 0) {
      window.endRound(tripNs, acked + resender.arrived(), nowNs);
    }
  }

  /** Takes the answer with the oldest unanswered number. Returns false if the request failed. */
  private boolean takeAnswer(Packet packet, long nowNs) {
    SendSlot request = sends.slot(sends.finished());
    Status status = store(packet, request, acked);
    if (status != Status.SUCCESS) {
      connection.failSend(status);
      return false;
    }
    long end = parameters.selective() ? segmenter.end(request) : segmenter.after(request, acked);
    readsOut -= end == acked + 1 ? 1 : 0;
    advance(request, acked + 1, nowNs);
    return true;
  }

  /** Goes on through what came early, now that a missing answer is here. */
  private void takeKeptAnswers(long nowNs) {
    while (acked < resender.end()) {
      SendSlot request = sends.slot(sends.finished());
      if (request.isReadOrAtomic()) {
        Packet answer = resender.takeAnswer(acked);
        if (answer == null || !takeAnswer(answer, nowNs)) {
          return;
        }
      } else if (acked < resender.executed()) {
        advance(request, Math.min(resender.executed(), segmenter.end(request)), nowNs);
      } else {
        return;
      }
    }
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
    boolean fetch = request.isReadOrAtomic();
    boolean wantsAck =
        (last && isAwaited(request)) || fetch || ++sinceAckRequest >= turn || isFull(after);
    if (!segmenter.send(request, next, after, wantsAck)) {
      stalled = true;
      if (cursor == sends.finished()) {
        connection.failSend(Status.LOCAL_PROTECTION_ERROR);
      }
      return false;
    }
    if (next < unsent) {
      connection.counters().add(Counter.PACKETS_RESENT, 1);
      resender.resent(next, after, unsent);
    } else {
      if (isIdle()) {
        timer.restart(nowNs);
      }
      if (wantsAck) {
        if (timer.time(next, nowNs)) {
          window.beginRound(acked + resender.arrived());
        }
        asked = after;
      }
      readsOut += fetch && takesReadPlace(request, next == request.mark) ? 1 : 0;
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
      if (request.isReadOrAtomic()) {
        if (parameters.selective()) {
          resender.executedBefore(sequence);
        } else if (sequence < pastGap) {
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
    if (!request.isReadOrAtomic()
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
    if (acked < resender.end()) {
      resender.acknowledged(acked, to);
    }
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
    noteAnswer(acked, nowNs);
    if (isIdle()) {
      timer.set(RcTransport.NEVER);
    } else {
      timer.restart(nowNs);
    }
  }

  private void recover() {
    window.halve();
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
