package dev.verbena.roce.datagram;

import static dev.verbena.harness.Waits.until;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Completion;
import dev.verbena.core.Counter;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Destination;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Membership;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RouteHeader;
import dev.verbena.core.Status;
import dev.verbena.harness.Garbage;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What the roce device's endpoints do beyond the conformance suite. */
@Timeout(120)
final class EndpointTest {
  private static final InetAddress LOCAL = InetAddress.ofLiteral("127.0.0.1");
  private static final InetAddress GROUP = InetAddress.ofLiteral("239.255.2.1");
  private static final InetAddress OTHER_GROUP = InetAddress.ofLiteral("239.255.2.2");
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final int SLOT = RouteHeader.BYTES + Long.BYTES;
  private static final DeviceOptions SETTINGS = DeviceOptions.defaults().setting("port", "23001");

  @AutoClose private final Device device = Device.open("roce", SETTINGS);
  private final DatagramEndpoint sender = endpoint(DatagramOptions.defaults());
  private final DatagramEndpoint receiver = endpoint(DatagramOptions.defaults());
  private final Region data = device.domain().allocate(4096);
  private final Region buffer = device.domain().allocate(SLOT);

  @Test
  void aBurstToAGroupWaitsForReceivesAndKeepsItsOrder() throws Exception {
    receiver.join(GROUP);
    Membership feed = sender.joinToSend(GROUP);
    for (int i = 0; i < 300; i++) {
      data.memory().set(JAVA_LONG, 8L * i, i);
      assertTrue(sender.work(i).data(data, 8L * i, 8).unsignalled().batched().send(feed));
    }
    sender.submit();
    for (int i = 0; i < 300; i++) {
      assertTrue(receiver.receive(i, buffer));
      assertEquals(1, receiver.completions().await(PATIENCE, Completion::check));
      assertEquals(i, buffer.memory().get(JAVA_LONG, RouteHeader.BYTES));
    }
  }

  @Test
  void postingAReceiveWakesASleeperForAMessageThatWaited() throws Exception {
    receiver.join(GROUP);
    Semaphore woken = new Semaphore(0);
    receiver.completions().onReady(woken::release);
    assertTrue(receiver.completions().arm());
    send(sender.joinToSend(GROUP), 8);
    until(() -> receiver.count(Counter.RECEIVER_NOT_READY) == 1);
    assertTrue(receiver.receive(0, buffer));
    assertTrue(woken.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS));
    assertEquals(SLOT, nextLength());
  }

  @Test
  void leavingAGroupForgetsWhatWaitedFromIt() throws Exception {
    Membership left = receiver.join(GROUP);
    receiver.join(OTHER_GROUP);
    send(sender.joinToSend(GROUP), 1);
    until(() -> receiver.count(Counter.RECEIVER_NOT_READY) == 1);
    send(sender.joinToSend(OTHER_GROUP), 2);
    left.close();
    assertTrue(receiver.receive(0, buffer));
    assertEquals(RouteHeader.BYTES + 2, nextLength());
  }

  @Test
  void whatIsTooLongOrHasAnotherKeyIsDroppedAndCounted() throws Exception {
    receiver.join(GROUP);
    assertTrue(receiver.receive(0, buffer));
    DatagramEndpoint stranger = endpoint(DatagramOptions.defaults().queueKey(5));
    assertTrue(stranger.work(0).send(stranger.joinToSend(GROUP)));
    assertTrue(stranger.work(0).send(stranger.destination(LOCAL, receiver.number(), 5)));
    send(sender.joinToSend(GROUP), 9);
    send(toReceiver(), 9);
    until(() -> device.count(Counter.PACKETS_DROPPED) == 4);
    send(toReceiver(), 8);
    assertEquals(SLOT, nextLength());
  }

  @Test
  void aUnicastDatagramThatFindsNoReceiveIsLostAndCounted() throws Exception {
    send(toReceiver(), 1);
    until(() -> receiver.count(Counter.RECEIVER_NOT_READY) == 1);
    assertTrue(receiver.receive(0, buffer));
    send(toReceiver(), 2);
    assertEquals(RouteHeader.BYTES + 2, nextLength());
  }

  @Test
  void aClosedRegionFailsTheRequestAndStopsTheEndpoint() throws Exception {
    Destination feed = sender.joinToSend(GROUP);
    receiver.join(GROUP);
    assertTrue(receiver.receive(0, buffer));
    buffer.close();
    assertTrue(sender.work(1).batched().send(feed));
    assertTrue(sender.work(2).data(data).batched().send(feed));
    assertTrue(sender.work(3).batched().send(feed));
    data.close();
    sender.submit();
    assertEquals(
        List.of(Status.SUCCESS, Status.LOCAL_PROTECTION_ERROR, Status.FLUSHED), statuses(sender));
    assertEquals(List.of(Status.LOCAL_PROTECTION_ERROR), statuses(receiver));
    assertThrows(RdmaException.class, () -> receiver.join(OTHER_GROUP));
  }

  @Test
  void anEndpointThatFindsTheStandardPortTakenIsReachedByItsNumber() throws Exception {
    // Devices with different settings do not share a port, just as processes do not.
    try (Device other = Device.open("roce", SETTINGS.setting("mtu", "256"))) {
      DatagramEndpoint guest = other.newDatagramEndpoint(LOCAL, DatagramOptions.defaults());
      assertTrue(guest.receive(0, other.domain().allocate(SLOT)));
      send(sender.destination(LOCAL, guest.number(), DatagramOptions.IP_QUEUE_KEY), 8);
      assertEquals(List.of(Status.SUCCESS), statuses(guest));
      assertEquals(
          Reason.ADDRESS_IN_USE,
          assertThrows(RdmaException.class, () -> guest.advertise(0)).reason());
    }
  }

  @Test
  void aJoinOnALinkThatCannotCarryTheGroupNamesTheLink() {
    DatagramEndpoint six =
        device.newDatagramEndpoint(InetAddress.ofLiteral("::1"), DatagramOptions.defaults());
    RdmaException failure =
        assertThrows(RdmaException.class, () -> six.join(InetAddress.ofLiteral("ff15::1")));
    assertTrue(failure.problem().contains("lo has no route"), failure::getMessage);
  }

  @Test
  @SuppressWarnings("ThreadPriorityCheck") // Yielding only spares a busy machine.
  void theWarmedUpDataPathAllocatesNothing() throws Exception {

    receiver.join(GROUP);
    receiver.join(OTHER_GROUP);
    Destination[] ways = {toReceiver(), sender.joinToSend(GROUP), sender.joinToSend(OTHER_GROUP)};
    Consumer<Completion> check = Completion::check;
    Garbage.assertNone(
        3000,
        () -> {
          for (int i = 0; i < 3000; i++) {
            assertTrue(receiver.receive(i, buffer));
            assertTrue(sender.work(i).data(data, 0, 8).unsignalled().send(ways[i % ways.length]));
            while (receiver.completions().poll(check) == 0) {
              assertFalse(Thread.interrupted());
            }
          }
        });
  }

  private DatagramEndpoint endpoint(DatagramOptions options) {
    return device.newDatagramEndpoint(LOCAL, options);
  }

  private Destination toReceiver() {
    return sender.destination(LOCAL, receiver.number(), DatagramOptions.IP_QUEUE_KEY);
  }

  private void send(Destination to, int length) {
    assertTrue(sender.work(0).data(data, 0, length).unsignalled().send(to));
  }

  private long nextLength() throws InterruptedException {
    long[] length = {-1};
    receiver
        .completions()
        .await(
            PATIENCE,
            1,
            received -> {
              assertEquals(Operation.RECEIVE, received.operation());
              length[0] = received.length();
            });
    return length[0];
  }

  private static List<Status> statuses(DatagramEndpoint endpoint) throws InterruptedException {
    List<Status> statuses = new ArrayList<>();
    endpoint.completions().await(PATIENCE, completion -> statuses.add(completion.status()));
    return statuses;
  }
}
