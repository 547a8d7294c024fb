package dev.verbena.interop.dat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.DatEvent;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EndpointAttributes;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.EventNumber;
import dev.verbena.dat.EventStream;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.ProviderEntry;
import dev.verbena.dat.Registry;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Program;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** In the guest: an adapter's links really go down, under connections to a namespace of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class FailoverChecks {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final InetAddress FAR = InetAddress.ofLiteral("10.79.0.9");
  private static final int PORT = 7300;

  private final DatEvent event = DatEvent.create();
  private Program echo;

  /** Four cables lead to a bridge. Two are interfaces of their own, and two are a bond's links. */
  @BeforeAll
  void wire() throws InterruptedException {
    shell(
        """
        set -e; modprobe bonding max_bonds=0; ip netns add far
        ip -n far link add hub type bridge; ip -n far address add 10.79.0.9/16 dev hub; ip -n far link set hub up
        ip link add team0 type bond mode active-backup miimon 50
        for i in 1 2 3 4; do ip link add cable$i type veth peer name port$i netns far; ip -n far link set port$i master hub up; done
        ip link set cable3 master team0; ip link set cable4 master team0
        """);
    echo =
        Lab.host(
            Lab.join(
                List.of("ip", "netns", "exec", "far"), Lab.java(FailoverChecks.class.getName())));
    echo.awaitOutput("listening");
  }

  @AfterAll
  void unwire() throws InterruptedException {
    echo.close();
    shell("ip link del team0; for i in 1 2 3 4; do ip link del cable$i; done; ip netns del far");
  }

  @Test
  void theNextInterfaceTakesOver() throws Exception {
    shell(
        "for i in 1 2; do ip address add 10.79.0.$i/24 dev cable$i; ip link set cable$i up; done; sleep 1");
    try (InterfaceAdapter adapter = open("cable1 0, cable2 0")) {
      EventDispatcher events = dispatcher(adapter);
      assertEquals(
          "10.79.0.1", connect(adapter, events).localAddress().orElseThrow().getHostString());
      shell("ip link set cable1 down");
      expect(events, EventNumber.CONNECTION_BROKEN);
      Endpoint next = connect(adapter, events);
      assertEquals("10.79.0.2", next.localAddress().orElseThrow().getHostString());
      ping(next, events);
    } finally {
      shell("ip link set cable1 down; ip link set cable2 down");
    }
  }

  @Test
  void aConnectionSurvivesTheLossOfABondsLink() throws Exception {
    shell("ip address add 10.79.0.3/24 dev team0; ip link set team0 up; sleep 2");
    try (InterfaceAdapter adapter = open("team0 0")) {
      EventDispatcher events = dispatcher(adapter);
      Endpoint endpoint = connect(adapter, events);
      ping(endpoint, events);
      String active = shell("cat /sys/class/net/team0/bonding/active_slave").strip();
      shell("ip link set " + active + " down");
      ping(endpoint, events);
      assertNotEquals(active, shell("cat /sys/class/net/team0/bonding/active_slave").strip());
    } finally {
      shell("ip link set team0 down");
    }
  }

  /** The far end, which takes every connection and a few empty messages on each. */
  public static void main(String[] arguments) throws InterruptedException {
    Device device = Device.open("iwarp");
    Listener listener = device.listen(new InetSocketAddress(FAR, PORT));
    System.out.println("listening");
    while (true) {
      Connection client =
          listener.accept(ConnectionOptions.defaults().timeout(Duration.ofMinutes(10)));
      IntStream.range(0, 4).forEach(id -> assertTrue(client.receiveWork(id).post()));
    }
  }

  private void ping(Endpoint endpoint, EventDispatcher events) throws InterruptedException {
    assertTrue(endpoint.postSend(List.of(), 1, CompletionFlags.DEFAULT));
    expect(events, EventNumber.DTO_COMPLETION);
    event.check();
  }

  private Endpoint connect(InterfaceAdapter adapter, EventDispatcher events)
      throws InterruptedException {
    Endpoint endpoint =
        adapter.createEndpoint(
            adapter.createProtectionZone(), events, events, events, EndpointAttributes.defaults());
    endpoint.connect(FAR, PORT, PATIENCE, new byte[0]);
    expect(events, EventNumber.CONNECTION_ESTABLISHED);
    return endpoint;
  }

  private void expect(EventDispatcher events, EventNumber number) throws InterruptedException {
    assertTrue(events.await(PATIENCE, event));
    assertEquals(number, event.number(), event::toString);
  }

  private static EventDispatcher dispatcher(InterfaceAdapter adapter) {
    return adapter.createEventDispatcher(16, EventStream.DTO, EventStream.CONNECTION);
  }

  private static InterfaceAdapter open(String interfaces) {
    return Registry.ofDevices()
        .open(ProviderEntry.of("spare", ApiVersion.V2_0, "iwarp", interfaces));
  }

  private static String shell(String script) throws InterruptedException {
    return Lab.host("sh", "-c", script).finish();
  }
}
