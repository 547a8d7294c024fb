package dev.verbena.interop.ibverbs;

import static dev.verbena.core.Access.REMOTE_READ;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Destination;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Event;
import dev.verbena.core.EventQueue;
import dev.verbena.core.Gid;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RouteHeader;
import dev.verbena.core.Status;
import dev.verbena.interop.lab.Lab;
import dev.verbena.testkit.ConnectedPair;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Runs in the guest, with a second card on an interface that the tests can do anything to. */
@TestMethodOrder(OrderAnnotation.class)
final class SecondCardChecks {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final List<String> ADDRESSES = List.of("10.78.0.1", "10.78.0.2", "fd78::1");
  private static final InetAddress FIRST = InetAddress.ofLiteral(ADDRESSES.getFirst());

  @BeforeAll
  static void addInterface() throws Exception {
    shell(
        "ip link add spare type dummy; ip link set spare up",
        "sysctl -q net.ipv6.conf.spare.keep_addr_on_down=1",
        "ip addr add 10.78.0.1/24 dev spare; ip addr add 10.78.0.2/24 dev spare",
        "ip addr add fd78::1/64 dev spare nodad",
        "rdma link add rxe1 type rxe netdev spare",
        // A card that has been down gets its GIDs back at some later time, so that test has its
        // own.
        "ip link add fickle type dummy; ip link set fickle up; ip addr add 10.79.0.1/24 dev fickle",
        "rdma link add rxe2 type rxe netdev fickle");
  }

  @Test
  @Order(1)
  void theCardAndTheGidFollowFromTheAddress() throws Exception {
    assertEquals("ibverbs:rxe0", cardFor(Lab.GUEST));
    assertEquals("ibverbs:rxe0", cardFor(Lab.HOST));
    assertEquals("ibverbs:rxe1", cardFor("10.78.0.99"));
    assertEquals("ibverbs", Device.nameFor(FIRST));
    for (String literal : ADDRESSES) {
      assertEquals("ibverbs:rxe1", cardFor(literal));
      InetAddress address = InetAddress.ofLiteral(literal);
      try (ConnectedPair pair = ConnectedPair.open("ibverbs:rxe1", address)) {
        assertEquals(address, pair.server().localAddress().getAddress());
        Region source = pair.server().domain().allocate(8, REMOTE_READ);
        Region copy = pair.client().domain().allocate(8);
        source.memory().setString(0, "intact");
        assertTrue(pair.client().work(1).data(copy).read(source.remote(), 0));
        assertEquals(1, pair.client().completions().await(PATIENCE, Completion::check));
        assertEquals("intact", copy.memory().getString(0));
        assertEquals(Gid.of(address), sourceOfADatagram(copy.domain().device(), address));
      }
    }
  }

  @Test
  @Order(2)
  void anotherCardsAddressIsRefusedWithThoseThatWouldDo() {
    try (Device device = Device.open("ibverbs:rxe1")) {
      RdmaException failure =
          assertThrows(
              RdmaException.class, () -> device.listen(new InetSocketAddress(Lab.GUEST, 0)));
      assertEquals(Reason.ADDRESS_UNAVAILABLE, failure.reason());
      assertTrue(failure.remedy().contains("10.78.0.2"), failure::getMessage);
    }
  }

  /**
   * The suite's own test of this also wants a status at the sender that Soft-RoCE does not give.
   */
  @Test
  @Order(2)
  void aMessageLargerThanItsReceiveIsCalledThat() throws Exception {
    try (ConnectedPair pair = ConnectedPair.open("ibverbs:rxe1", FIRST)) {
      assertTrue(pair.server().receive(1, pair.server().domain().allocate(7)));
      assertTrue(pair.client().work(1).data(pair.client().domain().allocate(8)).send());
      for (Connection end : List.of(pair.server(), pair.client())) {
        assertThrows(
            RdmaException.class, () -> end.completions().await(PATIENCE, Completion::check));
      }
      assertEquals(
          Optional.of(Status.LOCAL_LENGTH_ERROR),
          pair.server().failure().flatMap(RdmaException::status));
    }
  }

  @Test
  @Order(3)
  void portAndAddressChangesArriveAsEvents() throws Exception {
    try (Device device = Device.open("ibverbs:rxe2")) {
      EventQueue events = device.newEventQueue(64);
      shell("ip addr add 10.79.0.3/24 dev fickle");
      await(events, Event.Kind.ADDRESS_CHANGED);
      shell("ip link set fickle down");
      assertEquals("Port 1 of rxe2 went down", await(events, Event.Kind.PORT_DOWN).description());
      shell("ip link set fickle up");
      await(events, Event.Kind.PORT_UP);
    }
  }

  @Test
  @Order(4)
  void removalArrivesAsAnEventAndFlushesEverything() throws Exception {
    try (Device idle = Device.open("ibverbs:rxe1");
        ConnectedPair pair = ConnectedPair.open("ibverbs:rxe1", FIRST)) {
      Connection connection = pair.client();
      Device busy = connection.domain().device();
      List<EventQueue> queues = List.of(idle.newEventQueue(64), busy.newEventQueue(64));
      assertTrue(connection.receive(1, connection.domain().allocate(8)));
      // It ends only when this process has let go of the card.
      Lab.host("sh", "-c", "rdma link del rxe1 >/dev/null 2>&1 &").finish();
      for (EventQueue events : queues) {
        await(events, Event.Kind.DEVICE_LOST);
      }
      assertTrue(connection.awaitDisconnect(PATIENCE));
      List<Status> statuses = new ArrayList<>();
      assertEquals(1, connection.completions().poll(done -> statuses.add(done.status())));
      assertEquals(List.of(Status.FLUSHED), statuses);
      assertEquals(
          Reason.DEVICE_UNAVAILABLE, assertThrows(RdmaException.class, idle::newDomain).reason());
    }
  }

  private static Gid sourceOfADatagram(Device device, InetAddress address) throws Exception {
    DatagramEndpoint endpoint = device.newDatagramEndpoint(address, DatagramOptions.defaults());
    Region inbox = endpoint.domain().allocate(RouteHeader.BYTES);
    Destination itself =
        endpoint.destination(address, endpoint.number(), endpoint.options().queueKey());
    assertTrue(endpoint.receive(1, inbox) && endpoint.work(2).unsignalled().send(itself));
    assertEquals(1, endpoint.completions().await(PATIENCE, Completion::check));
    return RouteHeader.source(inbox.memory(), 0);
  }

  private static String cardFor(String address) {
    DeviceOptions options = DeviceOptions.defaults().address(InetAddress.ofLiteral(address));
    try (Device device = Device.open("ibverbs", options)) {
      return device.name();
    }
  }

  private static Event await(EventQueue events, Event.Kind kind) throws InterruptedException {
    while (true) {
      Event event = events.await(PATIENCE).orElseThrow(() -> new AssertionError("No " + kind));
      if (event.kind() == kind) {
        return event;
      }
    }
  }

  private static void shell(String... lines) throws InterruptedException {
    Lab.host("sh", "-ec", String.join("\n", lines)).finish();
  }
}
