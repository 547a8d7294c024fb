package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A short sleep on one word of shared memory. Neither call allocates. */
public final class Futex {
  private static final int FUTEX_WAIT = 0;
  private static final int FUTEX_WAKE = 1;
  private static final int MOST_MS = 16;
  private static final long NS_PER_MS = 1_000_000;
  private static final long TIMESPEC_BYTES = 16;

  /** A {@code struct timespec} for each number of milliseconds. */
  private static final long TIMEOUTS = timeouts();

  private Futex() {}

  /** Sleeps while a word has a value, for the timeout's whole milliseconds and at most 16. */
  public static void await(long word, int value, long timeoutNs) {
    long timeout = TIMEOUTS + Math.clamp(timeoutNs / NS_PER_MS, 0, MOST_MS) * TIMESPEC_BYTES;
    Syscall.FUTEX.plain(word, FUTEX_WAIT, value, timeout, 0);
  }

  /** Wakes the threads of any process that sleep on a word. */
  public static void wake(long word) {
    Syscall.FUTEX.plain(word, FUTEX_WAKE, Integer.MAX_VALUE, 0, 0);
  }

  private static long timeouts() {
    MemorySegment all = Arena.global().allocate((MOST_MS + 1) * TIMESPEC_BYTES, Long.BYTES);
    for (int ms = 0; ms <= MOST_MS; ms++) {
      all.set(JAVA_LONG, ms * TIMESPEC_BYTES + Long.BYTES, ms * NS_PER_MS);
    }
    return all.address();
  }
}
