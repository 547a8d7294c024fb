package dev.verbena.cli.bench;

import dev.verbena.cli.support.UsageException;

/**
 * One test, as both ends know it.
 *
 * @param depth how many operations may be in flight
 * @param batch how many are posted together
 */
record Plan(Verb verb, boolean latency, long size, int depth, int batch) {
  static final int MAX_DEPTH = 1 << 20;

  /** A stream's receiver grants its receives back in this many lots. */
  static final int CREDITS = 4;

  Plan {
    UsageException.require(size >= 1, "--size must be at least 1");
    UsageException.require(depth >= 1 && depth <= MAX_DEPTH, "--depth must be 1 to " + MAX_DEPTH);
    UsageException.require(
        batch >= 1 && batch <= depth, "--batch must be 1 to the depth, which is " + depth);
    UsageException.require(verb != Verb.ATOMIC || size == Long.BYTES, "An atomic's --size is 8");
    UsageException.require(
        !latency || depth == 1,
        "--latency has one operation in flight, so it takes no --depth or --batch");
  }

  /** Returns whether each operation is answered by one like it, and so counts half the time. */
  boolean pingPong() {
    return latency && verb.pushes();
  }

  /** Returns whether sends, and their receives, are posted in bursts. */
  boolean bursts() {
    return verb == Verb.SEND && batch > 1;
  }

  /** Returns how many receives one credit stands for. All credits cover twice the depth. */
  int receivesPerCredit() {
    return Math.max(4, Math.ceilDiv(2 * depth, CREDITS));
  }

  /** Returns what the test shows, such as {@code send rate}. */
  String title() {
    return verb + (latency ? " latency" : size < 4096 ? " rate" : " bandwidth");
  }
}
