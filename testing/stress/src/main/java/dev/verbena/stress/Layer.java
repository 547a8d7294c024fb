package dev.verbena.stress;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * A server and a client of one layer, which check every byte. Either may fail when the other dies.
 */
interface Layer {
  Duration PATIENCE = Duration.ofSeconds(8);
  int MOST_BYTES = 300_000;

  /** Serves clients for ever. */
  void serve() throws Exception;

  /** Connects, has some data come back, and leaves. */
  void visit(RandomGenerator random) throws Exception;

  /** Returns random bytes of a random length, most often short and never none. */
  static byte[] message(RandomGenerator random) {
    byte[] bytes = new byte[1 + random.nextInt(Math.min(MOST_BYTES, 2 << random.nextInt(19)))];
    random.nextBytes(bytes);
    return bytes;
  }

  static List<byte[]> messages(RandomGenerator random) {
    return Stream.generate(() -> message(random)).limit(1L + random.nextInt(8)).toList();
  }

  static void check(boolean intact) {
    if (!intact) {
      throw new AssertionError("A byte is wrong, missing or doubled");
    }
  }

  /** Now and then, reads late. */
  static void dawdle() throws InterruptedException {
    if (ThreadLocalRandom.current().nextInt(50) == 0) {
      Thread.sleep(ThreadLocalRandom.current().nextInt(300));
    }
  }
}
