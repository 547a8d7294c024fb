package dev.verbena.harness;

import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

/** The random choices of the tests, which {@code -Dverbena.seed=N} repeats. */
public final class Seeds {
  private static final System.Logger LOG = System.getLogger("dev.verbena");
  private static final long FIRST =
      Long.getLong("verbena.seed", ThreadLocalRandom.current().nextInt(1, 1 << 30));

  /** One run of a test. */
  public interface Trial {
    void run(RandomGenerator random) throws Exception;
  }

  private Seeds() {}

  /** Returns this run's first seed, and logs it. */
  public static long first() {
    LOG.log(System.Logger.Level.INFO, "Seeded with -Dverbena.seed=" + FIRST);
    return FIRST;
  }

  /** Returns a count of trials, multiplied by {@code -Dverbena.effort=N}. */
  public static long effort(int usual) {
    return usual * Long.getLong("verbena.effort", 1);
  }

  /** Runs a trial with each of some seeds. A failure names the seed that gives it first. */
  public static void each(int count, Trial trial) {
    long first = first();
    for (long seed = first; seed < first + effort(count); seed++) {
      try {
        trial.run(new SplittableRandom(seed));
      } catch (Exception | AssertionError e) {
        throw new AssertionError("With -Dverbena.seed=" + seed + ": " + e, e);
      }
    }
  }
}
