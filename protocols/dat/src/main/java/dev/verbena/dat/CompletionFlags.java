package dev.verbena.dat;

import java.util.stream.IntStream;

/** A set of {@code DAT_COMPLETION_*} flags. Combining them allocates nothing. */
public final class CompletionFlags {
  private static final CompletionFlags[] SETS =
      IntStream.range(0, 16).mapToObj(CompletionFlags::new).toArray(CompletionFlags[]::new);

  /** No flag. */
  public static final CompletionFlags DEFAULT = SETS[0];

  /** There is an event only if the request fails. */
  public static final CompletionFlags SUPPRESS = SETS[1];

  /** The message wakes a peer that {@linkplain EndpointAttributes#solicitedWait waits for such}. */
  public static final CompletionFlags SOLICITED_WAIT = SETS[2];

  /** The event need not wake a waiter. It is queued all the same, and here it does wake one. */
  public static final CompletionFlags UNSIGNALLED = SETS[4];

  /** The request starts only when earlier reads and atomics have finished. */
  public static final CompletionFlags BARRIER_FENCE = SETS[8];

  private final int bits;

  private CompletionFlags(int bits) {
    this.bits = bits;
  }

  /** Returns these flags and the others. */
  public CompletionFlags with(CompletionFlags others) {
    return SETS[bits | others.bits];
  }

  /** Returns whether all of the others are among these. */
  public boolean has(CompletionFlags others) {
    return (bits & others.bits) == others.bits;
  }

  @Override
  public String toString() {
    return "CompletionFlags 0x" + Integer.toHexString(bits);
  }
}
