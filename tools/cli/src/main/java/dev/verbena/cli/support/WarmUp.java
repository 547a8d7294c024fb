package dev.verbena.cli.support;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/**
 * Says when to stop warming up: once the compiler has been quiet for a while. Where spinning
 * threads fill every core it is slow to finish, and a test that starts before then measures the
 * compiler.
 */
public final class WarmUp {
  private static final int LONGEST_IN_LEASTS = 6;

  /** Less than this in a while is the compiler picking at code that hardly runs. */
  private static final long BUSY_MS = 15;

  private final long start = System.nanoTime();
  private final long leastNs;
  private long lastBusy = start;
  private long compiledMs;

  /** Starts a warm-up that lasts at least so long, and at most a few times that. */
  public WarmUp(Duration least) {
    leastNs = least.toNanos();
  }

  /** Returns how long this JVM has spent compiling. */
  public static long compiledMs() {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    return compiler == null ? 0 : compiler.getTotalCompilationTime();
  }

  /** Returns whether to time now, given the {@link #compiledMs} of a peer in another JVM. */
  public boolean isOver(long peerCompiledMs) {
    long now = System.nanoTime();
    long total = compiledMs() + peerCompiledMs;
    if (total - compiledMs > BUSY_MS) {
      compiledMs = total;
      lastBusy = now;
    }
    return now - start >= leastNs
        && (now - lastBusy >= leastNs * 2 / 3 || now - start >= LONGEST_IN_LEASTS * leastNs);
  }
}
