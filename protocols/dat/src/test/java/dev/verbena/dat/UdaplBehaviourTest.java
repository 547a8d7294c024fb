package dev.verbena.dat;

import static dev.verbena.harness.Waits.PATIENCE;
import static dev.verbena.harness.Waits.result;
import static dev.verbena.harness.Waits.until;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.v20.Dat20;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What uDAPL 2.1.10 does in corners, which a ported program may count on. */
final class UdaplBehaviourTest {
  @AutoClose private final Side side = new Side(Dat20.open(Registry.ofDevices(), "shm"));

  @Test
  void severalThreadsWaitOnOneNotificationObject() throws Exception {
    NotificationObject bell = side.adapter.createNotificationObject();
    side.transfers.setNotificationObject(bell);
    var first = asleepIn(() -> bell.await(PATIENCE));
    var second = asleepIn(() -> bell.await(PATIENCE));
    assertEquals(Optional.empty(), bell.await(Duration.ofMillis(1)));
    assertTrue(side.transfers.postSoftwareEvent("news"));
    assertEquals(Optional.of(side.transfers), result(first));
    assertEquals(Optional.of(side.transfers), result(second));
  }

  @Test
  void aResizeToTheSameLengthWorksUnderAWaiter() throws Exception {
    var waiter = asleepIn(() -> side.transfers.await(PATIENCE, DatEvent.create()));
    side.transfers.resize(side.transfers.length());
    assertFails(
        DatException.Type.INVALID_STATE,
        Subtype.INVALID_STATE_EVD_IN_USE,
        () -> side.transfers.resize(99));
    assertTrue(side.transfers.postSoftwareEvent("news"));
    assertTrue(result(waiter));
  }

  @Test
  void aSoftwareEventForAnotherKindOfDispatcherIsAnInvalidParameter() {
    assertFails(
        DatException.Type.INVALID_PARAMETER,
        Subtype.NO_SUBTYPE,
        () -> assertTrue(side.connections.postSoftwareEvent("news")));
  }

  @Test
  void aReceiveOnAnEndpointWithASharedQueueIsAnInvalidState() {
    Endpoint endpoint =
        side.adapter.createEndpoint(
            side.zone,
            side.transfers,
            side.transfers,
            side.connections,
            side.zone.createSharedReceiveQueue(4, 1),
            EndpointAttributes.defaults());
    assertFails(
        DatException.Type.INVALID_STATE,
        Subtype.INVALID_STATE_SRQ_IN_USE,
        () -> assertTrue(endpoint.postReceive(side.memory, 0, 8, 1)));
  }

  @Test
  void aReservedEndpointThatCannotBeFreedNamesItsState() throws Exception {
    Endpoint reserved = side.endpoint;
    ServicePoint point = side.adapter.createReservedServicePoint(0, reserved, side.connections);
    assertFails(DatException.Type.INVALID_STATE, Subtype.INVALID_STATE_EP_RESERVED, reserved::free);
    side.renew();
    side.endpoint.connect(Side.LOOPBACK, point.qualifier(), PATIENCE, new byte[0]);
    side.news(EventNumber.CONNECTION_REQUEST);
    assertFails(
        DatException.Type.INVALID_STATE, Subtype.INVALID_STATE_EP_PASSCONNPENDING, reserved::free);
  }

  private static <T> Future<T> asleepIn(Callable<T> wait) throws InterruptedException {
    FutureTask<T> task = new FutureTask<>(wait);
    Thread thread = Thread.ofPlatform().daemon().start(task);
    until(() -> task.isDone() || thread.getState() == Thread.State.TIMED_WAITING);
    return task;
  }

  private static void assertFails(DatException.Type type, Subtype subtype, Executable call) {
    DatException failure = assertThrows(DatException.class, call);
    assertEquals(List.of(type, subtype), List.of(failure.type(), failure.subtype()));
  }
}
