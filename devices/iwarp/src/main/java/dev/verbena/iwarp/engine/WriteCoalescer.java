package dev.verbena.iwarp.engine;

/**
 * Decides whether a post is worth a write of its own. A lone request leaves at once. In a burst of
 * posts with no poll between them, requests wait for each other until the next poll.
 */
final class WriteCoalescer {
  /** This many posts in a row each leave at once, unless the last burst was long. */
  private static final int PROMPT = 4;

  private static final int LONG_BURST = 16;
  private static final int MOST_HELD = 256;
  private static final int MOST_BYTES = 60 << 10;

  private final int mostHeld;
  private int posts;
  private int held;
  private boolean expectsBurst;

  WriteCoalescer(int sendDepth) {
    // Half of the queue is on its way while the other half is filled.
    mostHeld = Math.clamp(sendDepth / 2, 1, MOST_HELD);
  }

  /** Counts a post, and returns whether it should wait for more. */
  boolean holds(int stagedBytes) {
    posts = Math.min(posts + 1, LONG_BURST);
    return (expectsBurst || posts > PROMPT) && ++held < mostHeld && stagedBytes < MOST_BYTES;
  }

  boolean isHolding() {
    return held > 0;
  }

  void written() {
    held = 0;
  }

  void polled() {
    if (posts > 0) {
      expectsBurst = posts == LONG_BURST;
      posts = 0;
    }
  }
}
