package dev.verbena.interop.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import dev.verbena.interop.lab.Lab;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Runs in the guest, on whichever card it has. */
final class ProbeChecks {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @Test
  void theKernelsDeviceTakesProbesAndShowsThemToNobody() throws Exception {
    ConnectionOptions options =
        ConnectionOptions.defaults().timeout(PATIENCE).peerTimeout(Duration.ofMillis(100));
    try (Device device = Device.open("ibverbs")) {
      Listener listener = device.listen(new InetSocketAddress(Lab.GUEST, 0));
      Future<Connection> connected = device.newConnection(options).connectAsync(listener.address());
      Connection server = listener.accept(options);
      Connection client = connected.get();
      Region region = device.domain().allocate(8);
      for (int round = 0; round < 2; round++) {
        assertTrue(server.receive(1, region) && client.work(2).data(region).send());
        assertEquals(1, server.completions().await(PATIENCE, Completion::check));
        assertEquals(1, client.completions().await(PATIENCE, Completion::check));
        assertFalse(
            client.awaitDisconnect(Duration.ofSeconds(1)), () -> client.failure().toString());
      }
    }
  }
}
