package dev.verbena.roce.rc;

import dev.verbena.core.Counter;
import dev.verbena.core.Status;
import dev.verbena.roce.wire.Packet;
import dev.verbena.soft.SendQueue;
import dev.verbena.soft.SendSlot;
import dev.verbena.soft.SoftConnection;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The part of a requester that sends again only what was lost, for a peer that keeps the rest (IRN,
 * SIGCOMM 2018). The peer's selective acknowledgements name the data that it has. Answers to reads
 * and atomics that come early are kept here, and a read asks again for its missing packets alone.
 *
 * <p>None of this completes a request: only the standard acknowledgements and answers do.
 */
final class SelectiveResender {
  private final SoftConnection connection;
  private final SendQueue sends;
  private final Segmenter segmenter;
  private final SendWindow window;
  private final Scoreboard board;
  private final ReorderBuffer answers;

  /** The peer has run every request before this number, and sent its answers. */
  private long executed;

  /** The number for which the peer last said that it waits. */
  private long gap = -1;

  /** Where the search for lost packets goes on. */
  private long searchFrom = RcTransport.NEVER;

  SelectiveResender(
      SoftConnection connection,
      RcParameters parameters,
      Segmenter segmenter,
      SendWindow window,
      Semaphore budgetBytes) {
    this.connection = connection;
    this.segmenter = segmenter;
    this.window = window;
    sends = connection.sends();
    board = new Scoreboard(parameters.reorderCapacity());
    answers = new ReorderBuffer(parameters, budgetBytes);
  }

  /** Returns the number after the highest that has arrived out of order. */
  long end() {
    return board.end();
  }

  /** Returns how many unacknowledged packets have left the network. */
  int arrived() {
    return board.count();
  }

  long executed() {
    return executed;
  }

  /** Returns whether {@link #resendLost} may find something. */
  boolean hasWork() {
    return searchFrom != RcTransport.NEVER;
  }

  /** Notes that the peer has run all before a number, although an answer among them is missing. */
  void executedBefore(long sequence) {
    executed = Math.max(executed, sequence);
    extendTo(sequence);
  }

  /**
   * Takes a selective acknowledgement: the peer waits for one number and has seen up to another.
   */
  void report(Packet packet, long expected, long seen) {
    gap = expected;
    extendTo(seen);
    long first = expected & -Long.SIZE;
    for (int word = 0; word < packet.bitmapWords() && first < seen; word++, first += Long.SIZE) {
      long bits = packet.bitmapWord(word);
      bits &= first <= expected ? -2L << expected : -1;
      bits &= seen - first < Long.SIZE ? ~(-1L << seen) : -1;
      board.add(first, bits);
    }
  }

  /** Keeps an answer that came after a missing one. */
  void keep(Packet answer, long sequence, long acked) {
    extendTo(sequence + 1);
    if (answers.offer(answer, sequence, acked)) {
      board.add(sequence & -Long.SIZE, 1L << sequence);
    }
  }

  @Nullable Packet takeAnswer(long sequence) {
    return answers.take(sequence);
  }

  void acknowledged(long from, long to) {
    board.remove(from, to);
    searchFrom = 0;
  }

  /** Notes that the requester went back and sent a range again. */
  void resent(long from, long to, long unsent) {
    board.resent(from, to, unsent);
  }

  /**
   * Sends about {@code most} of the lost packets between {@code acked} and {@code next}, and
   * returns how many. A read counts as the packets that it asks for.
   */
  int resendLost(long acked, long next, long unsent, int most) {
    long limit = Math.min(next, board.end());
    long sequence = Math.max(acked, searchFrom);
    int count = 0;
    while (count < most && (sequence = board.nextLost(sequence)) < limit) {
      SendSlot request = requestOf(sequence);
      boolean fetch = request.isReadOrAtomic();
      if (!fetch && sequence < executed) {
        sequence = Math.min(executed, segmenter.end(request));
      } else if (fetch && sequence >= executed && sequence != gap) {
        // The peer may be keeping this request until the gap is filled.
        sequence = segmenter.end(request);
      } else {
        long to = resend(request, sequence, sequence < executed ? executed : unsent, unsent);
        count += (int) (to - sequence);
        window.lose(sequence, sequence < executed ? to : sequence + 1);
        if (connection.hasEnded()) {
          return count;
        }
        sequence = to;
      }
    }
    searchFrom = sequence < limit ? sequence : RcTransport.NEVER;
    return count;
  }

  /**
   * After a silence, sends the oldest packet and the newest. The answer to either shows what else
   * is lost, and if the peer was only slow, little is wasted.
   */
  void resendEnds(long acked, long unsent) {
    long oldestEnd = resend(sends.slot(sends.finished()), acked, unsent, unsent);
    long newest = unsent - 1;
    if (connection.hasEnded() || newest < oldestEnd || board.has(newest)) {
      return;
    }
    SendSlot request = requestOf(newest);
    long first = Math.max(oldestEnd, segmenter.start(request, newest));
    while (newest > first && !board.has(newest - 1)) {
      newest--;
    }
    resend(request, newest, unsent, unsent);
  }

  /** Frees the memory, once nothing is missing or the connection has ended. */
  void release() {
    board.release();
    answers.release();
  }

  private void extendTo(long sequence) {
    board.extendTo(sequence);
    searchFrom = 0;
  }

  /** Sends one packet, and returns the number after those that it stands for. */
  private long resend(SendSlot request, long from, long limit, long unsent) {
    long most = Math.min(limit, segmenter.after(request, from));
    long to = from + 1;
    while (to < most && !board.has(to)) {
      to++;
    }
    board.resent(from, to, unsent);
    if (segmenter.send(request, from, to, true)) {
      connection.counters().add(Counter.PACKETS_RESENT, 1);
    } else if (request == sends.slot(sends.finished())) {
      connection.failSend(Status.LOCAL_PROTECTION_ERROR);
    }
    return to;
  }

  private SendSlot requestOf(long sequence) {
    long low = sends.finished();
    for (long high = sends.started() - 1; low < high; ) {
      long middle = (low + high + 1) >>> 1;
      if (sends.slot(middle).mark <= sequence) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return sends.slot(low);
  }
}
