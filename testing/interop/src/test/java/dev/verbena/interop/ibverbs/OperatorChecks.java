package dev.verbena.interop.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.core.Domain;
import dev.verbena.core.Limit;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.interop.lab.Lab;
import dev.verbena.testkit.ConnectedPair;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Runs in the guest: what operators of cards need, as far as Soft-RoCE has it. */
final class OperatorChecks {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final InetAddress GUEST = InetAddress.ofLiteral(Lab.GUEST);

  @Test
  void everyKindOfRegionCarriesData() throws Exception {
    try (ConnectedPair pair = ConnectedPair.open("ibverbs:rxe0", GUEST)) {
      Domain domain = pair.server().domain();
      MemorySegment unaligned = domain.allocate(4096).memory().asSlice(1000, 16);
      for (Region target :
          List.of(
              domain.allocate(16, Access.REMOTE_WRITE, Access.RELAXED_ORDERING),
              domain.allocate(16, Access.REMOTE_WRITE, Access.HUGE_PAGES),
              domain.register(unaligned, Access.REMOTE_WRITE, Access.PAGE_BASED))) {
        Region source = pair.client().domain().allocate(16);
        source.memory().setString(0, "intact");
        assertTrue(pair.client().work(1).data(source).write(target.remote(), 0));
        assertEquals(1, pair.client().completions().await(PATIENCE, Completion::check));
        assertEquals("intact", target.memory().getString(0));
      }
    }
  }

  /** Soft-RoCE has none in the lab's kernel. */
  @Test
  void onDemandPagingIsRefusedInWords() {
    try (Device device = Device.open("ibverbs:rxe0")) {
      RdmaException failure =
          assertThrows(RdmaException.class, () -> device.domain().allocate(1, Access.ON_DEMAND));
      assertTrue(failure.problem().contains("no on-demand paging"), failure::getMessage);
    }
  }

  /** Soft-RoCE never gives up, so its counter shows the timeout: the peer is not ready yet. */
  @Test
  void aLostPacketIsSentAgainAfterTheAcknowledgementTimeout() throws Exception {
    try (Device device = Device.open("ibverbs:rxe0")) {
      CompletionQueue queue =
          device.newCompletionQueue(512, (int) device.limit(Limit.COMPLETION_VECTORS) - 1);
      ConnectionOptions options =
          ConnectionOptions.defaults().completions(queue).peerTimeout(Duration.ofDays(1));
      Connection patient = device.newConnection(options.ackTimeout(Duration.ofHours(1)));
      Connection usual = device.newConnection(options);
      Connection late = device.newConnection(ConnectionOptions.defaults());
      patient.connect(device.newConnection(ConnectionOptions.defaults()).queuePairAddress());
      usual.connect(late.queuePairAddress());

      long before = retries();
      assertTrue(patient.work(1).send());
      assertEquals(0, queue.await(Duration.ofSeconds(1), Completion::check));
      assertEquals(before, retries());

      assertTrue(late.receiveWork(2).post() && usual.work(3).send());
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      while (retries() == before) {
        assertTrue(System.nanoTime() - deadline < 0, "It was never sent again");
        Thread.sleep(10);
      }
      late.connect(usual.queuePairAddress());
      assertEquals(
          1, queue.await(PATIENCE, done -> assertEquals(Optional.empty(), done.failure())));
    }
  }

  @Test
  void aServerOnTheWildcardServesTwoCards() throws Exception {
    try (Devices servers = Devices.named("ibverbs", DeviceOptions.defaults());
        Devices clients = Devices.named("ibverbs", DeviceOptions.defaults())) {
      List<Listener> listeners =
          List.copyOf(servers.listen(new InetSocketAddress(0), ListenOptions.defaults()).values());
      assertEquals(2, listeners.size());
      for (int card = 0; card < 2; card++) {
        Listener listener = listeners.get(card);
        InetSocketAddress address =
            new InetSocketAddress(
                card == 0 ? Lab.GUEST : OperatorsInteropTest.SECOND, listener.address().getPort());
        ConnectionOptions options = ConnectionOptions.defaults().timeout(PATIENCE);
        Future<Connection> connected =
            clients.connect(address, device -> device.newConnection(options).connectAsync(address));
        assertEquals(address, listener.accept(options).localAddress());
        assertEquals(address, connected.get().remoteAddress());
      }
    }
  }

  private static long retries() throws IOException {
    return Long.parseLong(
        Files.readString(
                Path.of("/sys/class/infiniband/rxe0/ports/1/hw_counters/completer_retry_err"))
            .strip());
  }
}
