package dev.verbena.dat.provider;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.DeviceOptions;
import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.EventNumber;
import dev.verbena.dat.ProviderEntry;
import dev.verbena.dat.Registry;
import dev.verbena.dat.Side;
import dev.verbena.dat.v20.Dat20;
import java.net.InetAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

final class FailoverTest implements Network {
  private final Set<String> down = ConcurrentHashMap.newKeySet();

  @Test
  void whenTheActiveInterfaceGoesDownItsEndpointsBreakAndTheNextTakesOver() throws Exception {
    try (Side client =
            new Side(
                AdapterImpl.start(
                    ProviderEntry.of("two", ApiVersion.V2_0, "iwarp", "127.0.0.1,::1"), this));
        Side server = new Side(Dat20.open(Registry.ofDevices(), "iwarp"))) {
      client.connectTo(server, InetAddress.ofLiteral("127.0.0.1"));
      down.add("127.0.0.1");
      assertTrue(
          client
              .news(EventNumber.CONNECTION_BROKEN)
              .failure()
              .orElseThrow()
              .problem()
              .contains("127.0.0.1"));
      server.news(EventNumber.CONNECTION_DISCONNECTED);
      client.renew();
      server.renew();
      client.connectTo(server, InetAddress.ofLiteral("::1"));
      assertEquals(
          InetAddress.ofLiteral("::1"), client.endpoint.localAddress().orElseThrow().getAddress());
    }
  }

  @Override
  public Route resolve(ProviderEntry entry, String part) {
    return new Route(part, InetAddress.ofLiteral(part), "iwarp", DeviceOptions.defaults());
  }

  @Override
  public boolean isUp(InetAddress address) {
    return !down.contains(address.getHostAddress());
  }
}
