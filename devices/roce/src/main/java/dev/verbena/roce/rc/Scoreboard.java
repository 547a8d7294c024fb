package dev.verbena.roce.rc;

/**
 * Which of the unacknowledged packets have arrived, and which are lost. It knows nothing of a
 * lossless stream, and has no memory until a packet is reported out of order.
 *
 * <p>A packet is lost once one that was sent after it has arrived, as in RFC 8985. So each sending
 * has a stamp that gives its place in time. A first sending's follows from its sequence number, and
 * only a later one's is stored.
 */
final class Scoreboard {
  /** Leaves room for the stamps of resent packets between those of two new ones. */
  private static final int STAMP_SHIFT = 14;

  private static final long[] NONE = {};

  private final int mask;
  private long[] arrived = NONE;
  private long[] stamps = NONE;
  private int count;
  private long end;
  private long lastStamp;
  private long latestArrival;

  Scoreboard(int capacity) {
    mask = capacity - 1;
  }

  /** Returns the number after the highest that is known to have arrived. */
  long end() {
    return end;
  }

  /** Returns how many packets have arrived out of order and wait to be acknowledged. */
  int count() {
    return count;
  }

  /** Notes that the packet before a number has arrived, and that some before it have not. */
  void extendTo(long sequence) {
    if (arrived.length == 0) {
      arrived = new long[(mask + 1) / Long.SIZE];
      stamps = new long[mask + 1];
    }
    end = Math.max(end, sequence);
    latestArrival = Math.max(latestArrival, (sequence << STAMP_SHIFT) + 1);
  }

  /** Notes arrivals before {@link #end}: a bit for each of 64 numbers from a multiple of 64. */
  void add(long first, long bits) {
    long fresh = bits & ~arrived[wordOf(first)];
    arrived[wordOf(first)] |= fresh;
    count += Long.bitCount(fresh);
    for (; fresh != 0; fresh &= fresh - 1) {
      noteArrival(first + Long.numberOfTrailingZeros(fresh));
    }
  }

  /** Forgets a range that has been acknowledged. */
  void remove(long from, long to) {
    for (long sequence = from; sequence < Math.min(to, end); sequence++) {
      if (has(sequence)) {
        arrived[wordOf(sequence)] &= ~(1L << sequence);
        count--;
      } else {
        noteArrival(sequence);
      }
    }
  }

  boolean has(long sequence) {
    return sequence < end && (arrived[wordOf(sequence)] & 1L << sequence) != 0;
  }

  /** Returns the first number from one on that is lost, or {@link #end} or more if none is. */
  long nextLost(long from) {
    long sequence = from;
    while (sequence < end) {
      long missing = ~arrived[wordOf(sequence)] >>> sequence;
      if (missing == 0) {
        sequence = (sequence | (Long.SIZE - 1)) + 1;
      } else {
        sequence += Long.numberOfTrailingZeros(missing);
        if (stampOf(sequence) < latestArrival) {
          break;
        }
        sequence++;
      }
    }
    return sequence;
  }

  /** Notes that a range was sent again, when {@code unsent} was the next new number. */
  void resent(long from, long to, long unsent) {
    lastStamp = Math.max(lastStamp, unsent << STAMP_SHIFT) + 1;
    for (long sequence = from; sequence < to && stamps.length > 0; sequence++) {
      stamps[(int) sequence & mask] = lastStamp;
    }
  }

  /** Frees the memory. All packets before {@link #end} must have been acknowledged. */
  void release() {
    arrived = NONE;
    stamps = NONE;
  }

  private void noteArrival(long sequence) {
    latestArrival = Math.max(latestArrival, stampOf(sequence));
  }

  /** What an earlier number left in the ring is older than this number's first sending. */
  private long stampOf(long sequence) {
    return Math.max(stamps[(int) sequence & mask], (sequence + 1) << STAMP_SHIFT);
  }

  private int wordOf(long sequence) {
    return ((int) sequence & mask) / Long.SIZE;
  }
}
