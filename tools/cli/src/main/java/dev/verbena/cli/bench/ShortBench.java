package dev.verbena.cli.bench;

import dev.verbena.cli.support.Ends;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.Json;
import dev.verbena.core.Device;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;

/** A few seconds of {@code bench}, for {@code selftest}. */
public final class ShortBench {
  /** Small enough for the usual limit on locked memory. */
  private static final long SIZE = 256 << 10;

  private static final int DEPTH = 4;
  private static final Duration WARM_UP = Duration.ofMillis(200);
  private static final Duration LENGTH = Duration.ofMillis(200);

  /** Hears of each test whose data arrived intact. */
  public interface Listener {
    void measured(String test, String figure, Json result);
  }

  private ShortBench() {}

  /** Runs the tests against a peer that it starts, and throws at the first that fails. */
  public static void run(Device device, Ends ends, Listener listener) throws InterruptedException {
    try (PeerProcess peer =
            new PeerProcess(
                ends.launcher(), ends.peerDevice(), ends.peerAddress(), ends.settings());
        BenchClient client = new BenchClient(device, peer.awaitAddress())) {
      for (Plan plan :
          List.of(
              new Plan(Verb.WRITE, false, SIZE, DEPTH, 1),
              new Plan(Verb.READ, false, SIZE, DEPTH, 1),
              new Plan(Verb.SEND, true, Programme.SMALL, 1, 1))) {
        Result result = client.run(plan, OptionalLong.empty(), WARM_UP, LENGTH);
        if (!result.verified()) {
          throw Failures.corrupt("the " + plan.title() + " test left the wrong bytes");
        }
        listener.measured(
            plan.title(),
            plan.latency()
                ? String.format(Locale.ROOT, "%.2f us", result.percentileUs(50))
                : String.format(Locale.ROOT, "%.2f GB/s", result.gbPerSecond()),
            Report.object(device.name(), result));
      }
      client.finish();
    }
  }
}
