package dev.verbena.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.harness.Waits;
import dev.verbena.harness.cards.Fabric;
import dev.verbena.harness.cards.Model;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The sizes of a card's queues, and what they pin. */
final class CardQueuesTest extends CardTestBase {
  @ParameterizedTest
  @MethodSource("dev.verbena.harness.cards.Model#served")
  void theStatedQueueDepthCanBeUsed(Model model) {
    fabric = new Fabric(model, 64 << 20);
    device = open(0);
    int depth = (int) device.limit(Limit.QUEUE_DEPTH);
    assertTrue(depth >= 4096, "only " + depth);
    assertEquals(
        depth,
        device.newConnection(DEFAULTS.sendDepth(depth).receiveDepth(depth)).options().sendDepth());
  }

  @Test
  void aCompletionQueuePinsOnlyWhatItsConnectionsNeed() throws Exception {
    open(Model.CONNECTX_ROCE);
    connect(DEFAULTS.completions(device.newCompletionQueue(200_000)));
    assertTrue(fabric.lockedBytes() < 512 << 10, () -> fabric.lockedBytes() + " bytes");
  }

  @Test
  void aQueueThatGrowsWakesAndDeliversForOldAndNewConnections() throws Exception {
    open(Model.CONNECTX_ROCE);
    CompletionQueue queue = device.newCompletionQueue(200_000);
    Semaphore woken = new Semaphore(0);
    queue.onReady(woken::release);
    assertTrue(queue.arm());
    Region region = holding("", Access.REMOTE_WRITE);
    List<Connection> clients = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      connect(DEFAULTS.sendDepth(3000).completions(queue));
      clients.add(client);
    }
    assertTrue(client.work(0).data(region).write(region.remote(), 0));
    assertTrue(woken.tryAcquire(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS));
    assertEquals(1, queue.poll(Completion::check));
    for (Connection each : clients) {
      for (int i = 0; i < 3000; i++) {
        assertTrue(each.work(i).data(region).write(region.remote(), 0));
      }
    }
    for (int left = 4 * 3000, taken; left > 0; left -= taken) {
      taken = queue.poll(Completion::check);
      assertTrue(taken > 0, left + " never came");
    }
  }

  @Test
  void aClosedConnectionsPlacesAreUsedAgain() {
    open(Model.CONNECTX_ROCE);
    ConnectionOptions options =
        DEFAULTS.sendDepth(3000).completions(device.newCompletionQueue(200_000));
    long before = fabric.lockedBytes();
    for (int i = 0; i < 4; i++) {
      device.newConnection(options).close();
    }
    assertEquals(before, fabric.lockedBytes());
  }

  @Test
  void queuesTakeTheVectorsInTurnUnlessOneIsNamed() {
    open(Model.CONNECTX_ROCE);
    assertEquals(4, device.limit(Limit.COMPLETION_VECTORS));
    int before = fabric.seen("comp_vector").size();
    for (int i = 0; i < 4; i++) {
      device.newCompletionQueue(1);
    }
    device.newCompletionQueue(1, 2);
    assertEquals(
        List.of(1L, 2L, 3L, 0L, 2L), fabric.seen("comp_vector").subList(before, before + 5));
    assertFails(Reason.LIMIT_EXCEEDED, "COMPLETION_VECTORS", () -> device.newCompletionQueue(1, 4));
  }

  @Test
  void aFailureCarriesTheVendorsCode() throws Exception {
    open(Model.CONNECTX_ROCE);
    connect(DEFAULTS);
    Region shut = holding("");
    assertTrue(client.work(1).data(shut).write(shut.remote(), 0));
    RdmaException failure = next(client, Completion::failure).orElseThrow();
    assertEquals(0x8a, failure.vendorError());
    assertTrue(failure.getMessage().contains("vendor error 0x8a"), failure::getMessage);
    assertEquals(0x8a, client.failure().orElseThrow().vendorError());
  }
}
