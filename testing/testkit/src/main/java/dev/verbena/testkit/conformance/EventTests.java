package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_ATOMIC;
import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Operation.FETCH_AND_ADD;
import static dev.verbena.core.Operation.READ;
import static dev.verbena.core.Operation.RECEIVE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import dev.verbena.core.Event;
import dev.verbena.core.EventQueue;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A device's events and counters. */
abstract class EventTests extends Topic {
  @Check
  void eachSubscriberHearsOfAConnectionsStartAndEndOnce() throws Exception {
    List<EventQueue> subscribers =
        List.of(near.device().newEventQueue(8), near.device().newEventQueue(8));
    far.run(end -> end.keep(end.device().newEventQueue(8)));
    Connection connection = connect();
    far.run(
        end -> {
          end.connection().close();
          assertWholeLife(end, end.kept(EventQueue.class));
        });
    near.awaitEnd();
    connection.close();
    for (EventQueue events : subscribers) {
      assertWholeLife(near, events);
    }
  }

  @Check
  void aFailedAttemptIsAnEventToo() throws Exception {
    EventQueue events = near.device().newEventQueue(8);
    Semaphore calls = new Semaphore(0);
    events.onReady(calls::release);
    assertTrue(events.arm());
    startConnect(near.options());
    far.run(end -> end.request().close());
    assertTrue(calls.tryAcquire(near.patience().toNanos(), TimeUnit.NANOSECONDS));
    Event event = events.poll().orElseThrow();
    assertEquals(Event.Kind.DISCONNECTED, event.kind());
    assertEquals(
        Reason.REJECTED, event.connection().flatMap(Connection::failure).orElseThrow().reason());
  }

  @Check(Place.ONE_PROCESS)
  void aFullEventQueueCountsWhatItDrops() throws Exception {
    EventQueue events = near.device().newEventQueue(1);
    connect().close();
    assertEquals(1, events.dropped());
    assertEquals(Event.Kind.CONNECTED, events.poll().orElseThrow().kind());
    assertEquals(Optional.empty(), events.poll());
  }

  @Check
  void countersAddUpForAConnectionAndOutliveItOnTheDevice() throws Exception {
    Connection connection = connect();
    Map<Counter, Long> expected = new EnumMap<>(Counter.class);
    Map.of(
            Counter.SENDS,
            2,
            Counter.BYTES_SENT,
            30,
            Counter.WRITES,
            1,
            Counter.BYTES_WRITTEN,
            40,
            Counter.READS,
            1,
            Counter.BYTES_READ,
            50,
            Counter.RECEIVES,
            1,
            Counter.BYTES_RECEIVED,
            60,
            Counter.FLUSHES,
            1,
            Counter.FAILURES,
            0)
        .forEach((counter, more) -> expected.put(counter, connection.count(counter) + more));
    Region buffer = near.allocate(100);
    RemoteRegion target = far.allocate(100, REMOTE_READ, REMOTE_WRITE);
    far.receive(1, 100);
    far.receive(2, 100);
    assertTrue(near.work(1).data(buffer, 0, 10).unsignalled().send());
    assertTrue(near.work(2).data(buffer, 0, 20).unsignalled().send());
    assertTrue(near.work(3).data(buffer, 0, 40).unsignalled().write(target, 0));
    assertTrue(near.work(4).data(buffer, 50, 50).read(target, 0));
    near.expect(4, READ, 50);
    if (has(Capability.ATOMICS)) {
      assertTrue(near.work(5).data(buffer, 0, 8).fetchAndAdd(far.allocate(8, REMOTE_ATOMIC), 0, 1));
      near.expect(5, FETCH_AND_ADD, 8);
      expected.put(Counter.ATOMICS, 1L);
    }
    near.receive(6, 100);
    near.receive(7, 100);
    far.run(end -> assertTrue(end.work(1).data(end.allocate(60)).send()));
    near.expect(6, RECEIVE, 60);
    connection.disconnect();
    assertFlushed(near.awaitEnd(), 7);
    expected.forEach(
        (counter, count) -> assertEquals(count, connection.count(counter), counter::name));
    connection.close();
    expected.forEach(
        (counter, count) -> assertEquals(count, near.device().count(counter), counter::name));
  }

  @Check(Place.ONE_PROCESS)
  void flushesPolledAfterTheCloseAreCountedForTheDevice() {
    Connection connection = near.adopt(near.device().newConnection(near.options()));
    near.receive(1, 8);
    connection.close();
    assertFlushed(End.drain(connection.completions()), 1);
    assertEquals(1, connection.count(Counter.FLUSHES));
    assertEquals(1, near.device().count(Counter.FLUSHES));
  }

  private static void assertWholeLife(End end, EventQueue events) throws InterruptedException {
    for (Event.Kind kind : List.of(Event.Kind.CONNECTED, Event.Kind.DISCONNECTED)) {
      Event event = events.await(end.patience()).orElseThrow();
      assertEquals(kind, event.kind());
      assertEquals(Optional.of(end.connection()), event.connection());
      assertFalse(event.description().isBlank());
    }
    assertEquals(Optional.empty(), events.await(MOMENT));
  }
}
