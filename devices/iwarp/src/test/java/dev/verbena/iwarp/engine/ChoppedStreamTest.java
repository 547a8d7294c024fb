package dev.verbena.iwarp.engine;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.CompletionQueue;
import dev.verbena.harness.ManualConnection;
import dev.verbena.harness.ManualDevice;
import dev.verbena.harness.Seeds;
import dev.verbena.harness.Workload;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Two engines at work on each other, over a wire that takes and gives bytes in any amounts. */
final class ChoppedStreamTest {
  @AutoClose private final ManualDevice device = new ManualDevice();
  private final Workload.Memory forth = new Workload.Memory(device.domain());
  private final Workload.Memory back = new Workload.Memory(device.domain());

  private final Set<Engine> open = new HashSet<>();

  @Test
  void everyRequestCompletesOnceAndInOrderWithTheRightBytes() {
    Seeds.each(150, this::run);
  }

  private void run(RandomGenerator random) {
    try (CompletionQueue here = device.newCompletionQueue(16);
        CompletionQueue there = device.newCompletionQueue(16);
        ManualConnection client = device.open(Workload.options(here));
        ManualConnection server = device.open(Workload.options(there))) {
      Pipe near = new Pipe(new ArrayDeque<>(), new ArrayDeque<>());
      Pipe far = new Pipe(near.out, near.in);
      int most = List.of(2, 40, 1000, 100_000).get(random.nextInt(4));
      near.allowance = () -> random.nextInt(most);
      far.allowance = near.allowance;
      boolean crc = random.nextBoolean();
      Framing framing = new Framing(4 * random.nextInt(8, 400), random.nextInt(1, 2000));
      Engine asking =
          new Engine(
              client,
              near,
              new StreamParameters(crc, 3, 3, StreamParameters.Opening.EMPTY_READ),
              framing);
      Engine asked =
          new Engine(
              server,
              far,
              new StreamParameters(crc, 3, 3, StreamParameters.Opening.AWAIT_READY),
              framing);
      List<Workload> loads =
          List.of(
              new Workload(random, client, server, forth, 20),
              new Workload(random, server, client, back, 20));
      for (int turn = 0; !loads.stream().allMatch(Workload::isDone); turn++) {
        assertTrue(turn < 2_000_000, "The engines are stuck");
        loads.forEach(Workload::step);
        client.step(() -> turn(asking, random));
        server.step(() -> turn(asked, random));
      }
      loads.forEach(Workload::verifyMemory);
    }
  }

  private void turn(Engine engine, RandomGenerator random) {
    if (!open.contains(engine)) {
      if (engine.open()) {
        open.add(engine);
      }
      return;
    }
    engine.transmit();
    engine.progress();
    if (engine.isStalled() && random.nextBoolean()) {
      engine.refuseUntilReady();
    }
  }
}
