package dev.verbena.agent.ring;

/**
 * Says when a write is to go over TCP in part, so that writes to a dead peer fail as they do there:
 * when nothing was written, or nothing read, for a while.
 */
final class DeadPeerProbe {
  private static final long PERIOD_NS = 20_000_000;

  private final Outbound outbound;
  private long lastWriteNs = System.nanoTime();
  private long lastCheckNs = lastWriteNs;
  private long readAtCheck;
  private boolean justProbed;

  DeadPeerProbe(Outbound outbound) {
    this.outbound = outbound;
  }

  /** Comes before each write. */
  boolean isDue() {
    long nowNs = System.nanoTime();
    long pauseNs = nowNs - lastWriteNs;
    lastWriteNs = nowNs;
    if (nowNs - lastCheckNs <= PERIOD_NS) {
      // On TCP it is the second write that fails.
      boolean again = justProbed;
      justProbed = false;
      return again && outbound.hasUnreadRecords();
    }
    lastCheckNs = nowNs;
    long read = outbound.recordsRead();
    justProbed = read == readAtCheck || pauseNs > PERIOD_NS;
    readAtCheck = read;
    return justProbed;
  }
}
