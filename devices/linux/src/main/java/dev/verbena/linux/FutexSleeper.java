package dev.verbena.linux;

import dev.verbena.runtime.Sleeper;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Sleeps on words of shared memory, with futex_waitv(2) from Linux 5.16. A private word of its own
 * comes first, so that a wake-up from this process never touches memory that may be unmapped.
 */
public class FutexSleeper extends Sleeper {
  private static final int MOST_WORDS = 128;
  private static final int FIRST_WORDS = 2;
  private static final int CLOCK_MONOTONIC = 1;
  private static final int FUTEX_WAKE = 1;
  private static final int SIZE_32 = 2;
  private static final int PRIVATE = 128;

  // A struct timespec, then an array of struct futex_waitv: value, address and flags.
  private static final int WAITERS = 16;
  private static final int WAITER_BYTES = 24;

  /** Where it is there, it refuses an empty list. */
  private static final boolean AVAILABLE = Syscall.FUTEX_WAITV.call(0, 0, 0) == -Errno.EINVAL;

  private final ByteBuffer own = allocate(Integer.BYTES);
  private final long ownAddress = MemorySegment.ofBuffer(own).address();
  private ByteBuffer arguments = allocate(WAITERS + FIRST_WORDS * WAITER_BYTES);
  private long address = MemorySegment.ofBuffer(arguments).address();
  private int count;

  protected FutexSleeper() {
    arguments.putLong(WAITERS + 8, ownAddress).putInt(WAITERS + 16, SIZE_32 | PRIVATE);
  }

  public static boolean isAvailable() {
    return AVAILABLE;
  }

  /** Wakes the threads of any process that sleep on a word. */
  public static void wakeAll(long word) {
    Syscall.FUTEX.plain(word, FUTEX_WAKE, Integer.MAX_VALUE, 0, 0);
  }

  /** Forgets the words and the wake-ups so far. */
  public final void reset() {
    count = 1;
    own.putInt(0, 0);
  }

  /** Adds a word, to sleep on while it has a value. Returns false if there are too many. */
  public final boolean add(long word, int value) {
    int at = WAITERS + count * WAITER_BYTES;
    if (count == MOST_WORDS) {
      return false;
    } else if (at == arguments.capacity()) {
      arguments = allocate(WAITERS + 2 * count * WAITER_BYTES).put(0, arguments, 0, at);
      address = MemorySegment.ofBuffer(arguments).address();
    }
    arguments
        .putLong(at, Integer.toUnsignedLong(value))
        .putLong(at + 8, word)
        .putInt(at + 16, SIZE_32);
    count++;
    return true;
  }

  @Override
  public final void wakeUp() {
    VarHandle.fullFence();
    own.putInt(0, 1);
    try {
      Syscall.FUTEX.plain(ownAddress, FUTEX_WAKE | PRIVATE, 1, 0, 0);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** The timeout is far below a century. {@code System.nanoTime} is the monotonic clock. */
  @Override
  protected final void block(long timeoutNs) {
    long endNs = System.nanoTime() + timeoutNs;
    arguments.putLong(0, endNs / 1_000_000_000).putLong(8, endNs % 1_000_000_000);
    try {
      Syscall.FUTEX_WAITV.plain(address + WAITERS, count, 0, address, CLOCK_MONOTONIC);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }
}
