package dev.verbena.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Connection;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.core.Event;
import dev.verbena.core.EventQueue;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.harness.Waits;
import dev.verbena.harness.cards.Fabric;
import dev.verbena.harness.cards.Model;
import dev.verbena.linux.Errno;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Choosing among cards, and between a card and {@code iwarp}. */
final class CardChoiceTest extends CardTestBase {
  private static final InetSocketAddress WILDCARD = new InetSocketAddress(0);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aServerOnTheWildcardServesBothPortsOfACard(boolean automatic) throws Exception {
    fabric = new Fabric(Model.CONNECTX_ROCE);
    try (Devices devices =
        automatic ? Devices.automatic() : Devices.named("ibverbs", DeviceOptions.defaults())) {
      List<Listener> listeners =
          List.copyOf(devices.listen(WILDCARD, ListenOptions.defaults()).values());
      assertEquals(automatic ? 3 : 2, listeners.size());
      for (int card = 0; card < 2; card++) {
        assertServes(listeners.get(card), card, 1);
        assertServes(listeners.get(card), card, 2);
      }
    }
  }

  @Test
  void theWildcardCoversAnAddressThatComesLater() throws Exception {
    open(Model.CONNECTX_ROCE);
    Listener listener = device.listen(WILDCARD);
    EventQueue events = device.newEventQueue(4);
    fabric.addAddress(0, 3);
    assertEquals(Event.Kind.ADDRESS_CHANGED, events.await(Waits.PATIENCE).orElseThrow().kind());
    assertServes(listener, 0, 3);
  }

  @Test
  void aPortThatIsNotServedRefusesSoThatAClientCanGoOn() {
    open(Model.CONNECTX_ROCE);
    InetSocketAddress other =
        new InetSocketAddress(Fabric.address(1, 1), device.listen(WILDCARD).address().getPort());
    assertFails(Reason.REFUSED, "Nobody listens", () -> open(1).connect(other));
  }

  @Test
  void automaticConnectsOpenACardOnceForItsTrialAndOnceForUse() throws Exception {
    fabric = new Fabric(Model.CONNECTX_ROCE);
    try (Devices devices = Devices.automatic()) {
      for (int i = 0; i < 5; i++) {
        assertEquals(
            fabric.device(1),
            devices.connect(new InetSocketAddress(Fabric.address(1, 1), 1), Device::name));
      }
    }
    assertEquals(List.of(1L, 1L), fabric.seen("open"));
  }

  @ParameterizedTest
  @CsvSource({
    "ibv_get_device_list, 38", "ibv_open_device, 13", "ibv_query_device, 5", "ibv_alloc_pd, 12",
        "ibv_create_comp_channel, 24",
    "ibv_create_cq, 12", "mlx5dv_create_qp, 12", "ibv_modify_qp, 22", "ibv_reg_mr_iova, 12",
        "rdma_create_event_channel, 19",
    "rdma_create_id, 12", "rdma_listen, 22", "rdma_resolve_route, 22", "rdma_connect, 12"
  })
  void whicheverCallFailsAnAutomaticChoiceGoesOnToIwarp(String function, int errno)
      throws Exception {
    fabric = new Fabric(Model.CONNECTX_ROCE);
    fabric.fail(function, errno);
    try (Devices devices = Devices.automatic()) {
      Listener last =
          List.copyOf(
                  devices.listen(new InetSocketAddress(HOST, 0), ListenOptions.defaults()).values())
              .getLast();
      Future<Connection> accepted = Waits.aside(() -> last.accept(DEFAULTS));
      client =
          devices.connect(
              last.address(),
              tried -> {
                tried.domain().allocate(1);
                return tried.connect(last.address());
              });
      assertEquals("iwarp", client.domain().device().name());
      assertEquals("iwarp", Waits.result(accepted).domain().device().name());
      assertNotNull(devices.best());
    }
  }

  @Test
  void aSmallLockedMemoryLimitPassesOverTheCardAndIsNamed() {
    fabric = new Fabric(Model.CONNECTX_ROCE, 64 << 10);
    assertEquals("iwarp", Device.nameFor(HOST));
    assertTrue(
        listed()
            .warnings()
            .getFirst()
            .problem()
            .contains("65536 bytes, so an automatic choice passes over"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEfaIsPassedOverAndSaidNotToBeServed(boolean hasProvider) {
    fabric = new Fabric(Model.EFA);
    if (!hasProvider) {
      fabric.fail("ibv_get_device_list", Errno.ENODEV);
    }
    assertEquals("iwarp", Device.nameFor(HOST));
    assertTrue(
        listed().failure().orElseThrow().problem().contains("is an EFA, which is not served"));
  }

  @Test
  void aServerOnAnIwarpCardLeavesOutTheDeviceThatNeedsTheSameTcpPort() {
    fabric = new Fabric(Model.IWARP);
    try (Devices devices = Devices.automatic()) {
      Map<Device, Listener> listeners =
          devices.listen(new InetSocketAddress(HOST, 0), ListenOptions.defaults());
      assertEquals(
          List.of(fabric.device(0)), listeners.keySet().stream().map(Device::name).toList());
    }
  }

  private DeviceInfo listed() {
    return Device.list().stream()
        .filter(info -> info.name().equals(fabric.device(0)))
        .findFirst()
        .orElseThrow();
  }

  private void assertServes(Listener listener, int card, int host) throws Exception {
    InetSocketAddress address =
        new InetSocketAddress(Fabric.address(card, host), listener.address().getPort());
    Future<Connection> connected = open(card).newConnection(DEFAULTS).connectAsync(address);
    assertEquals(address, listener.accept(DEFAULTS).localAddress());
    assertEquals(address, Waits.result(connected).remoteAddress());
  }
}
