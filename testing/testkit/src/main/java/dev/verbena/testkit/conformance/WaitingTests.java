package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Operation.READ;
import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.RECEIVE_WRITE;
import static dev.verbena.core.Operation.SEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.EventQueue;
import dev.verbena.core.Listener;
import dev.verbena.core.Notifier;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Spinning, blocking and event loops. */
abstract class WaitingTests extends Topic {
  private static final FarEnd.Step SEND_ONE =
      end -> {
        assertTrue(end.work(1).send());
        end.expect(1, SEND, 0);
      };

  @Check
  void spinningFindsACompletion() throws Exception {
    CompletionQueue queue = connect().completions();
    near.receive(1, 8);
    assertEquals(0, queue.poll(Completion::check));
    Pending<?> sent = far.start(SEND_ONE);
    near.until("the message has come", () -> queue.poll(Completion::check) == 1);
    sent.join();
  }

  @Check(Place.ONE_PROCESS)
  void everyWaitEndsWhenItsTimeRunsOut() throws Exception {
    Connection connection = connect();
    EventQueue events = near.device().newEventQueue(1);
    for (Duration timeout : List.of(Duration.ZERO, MOMENT)) {
      long start = System.nanoTime();
      assertEquals(0, connection.completions().await(timeout, Completion::check));
      assertFalse(connection.awaitDisconnect(timeout));
      assertEquals(Optional.empty(), events.await(timeout));
      assertEquals(Optional.empty(), near.listener().await(timeout));
      assertTrue(System.nanoTime() - start >= 4 * timeout.toNanos(), "A wait ended early");
    }
    assertFails(Reason.TIMED_OUT, () -> near.listener().accept(near.options().timeout(MOMENT)));
  }

  @Check
  void aSleeperIsWokenOnEitherKindOfThread() throws Exception {
    connect();
    for (Thread.Builder kind : List.of(Thread.ofPlatform().daemon(), Thread.ofVirtual())) {
      near.receive(1, 8);
      Sleeper<Done> sleeper = Sleeper.start(near, kind, near::next);
      far.run(SEND_ONE);
      sleeper.result().join().assertSucceeded(1, RECEIVE, 0);
    }
  }

  @Check
  void aSleeperIsWokenWhenItsOwnSendCompletes() throws Exception {
    need(Capability.RECEIVER_NOT_READY_RETRY);
    connect();
    assertTrue(near.work(1).data(near.allocate(large())).send());
    Pending<Done> sent = near.beside(near::next);
    far.run(End::assertQuiet);
    far.receive(1, large());
    sent.join().assertSucceeded(1, SEND, large());
  }

  @Check(Place.ONE_PROCESS)
  void waitingVirtualThreadsHoldNoCarrier() throws Exception {
    List<Sleeper<Done>> sleepers = new ArrayList<>();
    for (int i = Math.min(64, Runtime.getRuntime().availableProcessors()) + 2; i > 0; i--) {
      Connection connection = connect();
      near.receive(1, 8);
      sleepers.add(
          Sleeper.start(near, Thread.ofVirtual(), () -> near.next(connection.completions())));
    }
    far.run(end -> end.connections().forEach(connection -> assertTrue(connection.work(1).send())));
    for (Sleeper<Done> sleeper : sleepers) {
      sleeper.result().join().assertSucceeded(1, RECEIVE, 0);
    }
  }

  @Check(Place.ONE_PROCESS)
  void everyWaitCanBeInterrupted() throws Exception {
    Connection connection = connect();
    EventQueue events = near.device().newEventQueue(1);
    Listener listener = near.listener();
    InetSocketAddress silent = farAddress();
    Duration forever = Duration.ofSeconds(Long.MAX_VALUE);
    List<Callable<Object>> waits =
        List.of(
            () -> connection.completions().await(forever, Completion::check),
            () -> connection.awaitDisconnect(forever),
            () -> events.await(forever),
            () -> listener.await(forever),
            () -> near.device().connect(silent, near.options().timeout(Duration.ofHours(1))));
    for (Callable<Object> wait : waits) {
      Sleeper<Object> sleeper = Sleeper.start(near, Thread.ofPlatform().daemon(), wait);
      sleeper.thread().interrupt();
      assertThrows(InterruptedException.class, sleeper.result()::join);
    }
    settle();
  }

  @Check
  void anInterruptedThreadCanPostAndPollWithoutHarm() throws Exception {
    Connection connection = connect();
    RemoteRegion source =
        far.ask(end -> Memory.SHARED_ARENA.filled(end, 100, 1, REMOTE_READ).remote());
    Region buffer = near.allocate(100);
    Thread.currentThread().interrupt();
    try {
      assertTrue(near.work(1).data(buffer).read(source, 0));
      near.until("the read is done", () -> connection.completions().poll(Completion::check) == 1);
    } finally {
      assertTrue(Thread.interrupted(), "The interrupt was swallowed");
    }
    Bytes.assertPattern(1, buffer.memory());
  }

  @Check(Place.ONE_PROCESS)
  void closingWakesSleepersWithAnError() throws Exception {
    CompletionQueue completions = connect().completions();
    EventQueue events = near.device().newEventQueue(1);
    Listener listener = near.listener();
    assertWokenByClose(events, () -> events.await(near.patience()));
    assertWokenByClose(listener, () -> listener.await(near.patience()));
    assertWokenByClose(completions, () -> near.next(completions));
  }

  @Check
  void anArmedQueueCallsBackOnce() throws Exception {
    CompletionQueue queue = connect().completions();
    Semaphore calls = callsOf(queue);
    near.receive(1, 8);
    near.receive(2, 8);
    assertTrue(queue.arm());
    far.run(SEND_ONE);
    assertCalled(calls);
    far.run(SEND_ONE);
    assertNotCalled(calls);
    assertFalse(queue.arm(), "It is not safe to sleep on a waiting completion");
    near.expect(1, RECEIVE, 0);
    near.expect(2, RECEIVE, 0);
  }

  @Check
  void anArmedQueueCallsBackForARequestPostedAfterwards() throws Exception {
    CompletionQueue queue = connect().completions();
    Semaphore calls = callsOf(queue);
    RemoteRegion source = far.allocate(8, REMOTE_READ);
    assertTrue(queue.arm());
    assertTrue(near.work(1).data(near.allocate(8)).read(source, 0));
    assertCalled(calls);
    near.expect(1, READ, 8);
  }

  @Check(Place.ONE_PROCESS)
  void anArmedQueueCallsBackWhenItCloses() throws Exception {
    for (Notifier queue :
        List.of(
            near.device().newCompletionQueue(1), near.device().newEventQueue(1), near.listener())) {
      assertThrows(IllegalStateException.class, queue::arm);
      Semaphore calls = callsOf(queue);
      assertTrue(queue.arm());
      ((AutoCloseable) queue).close();
      assertCalled(calls);
    }
  }

  @Check
  void onlyASolicitedMessageWakesAQueueArmedForSuch() throws Exception {
    CompletionQueue queue = connect().completions();
    Semaphore calls = callsOf(queue);
    near.receive(1, 8);
    near.receive(2, 8);
    assertTrue(queue.armSolicited());
    far.run(SEND_ONE);
    assertNotCalled(calls);
    far.run(end -> assertTrue(end.work(2).solicited().send()));
    assertCalled(calls);
    near.expect(1, RECEIVE, 0);
    near.expect(2, RECEIVE, 0);
  }

  @Check
  void aSolicitedWriteWithImmediateWakesToo() throws Exception {
    need(Capability.IMMEDIATE_DATA);
    CompletionQueue queue = connect().completions();
    Semaphore calls = callsOf(queue);
    RemoteRegion target = near.allocate(8, REMOTE_WRITE).remote();
    near.receive(1, 8);
    assertTrue(queue.armSolicited());
    far.run(
        end ->
            assertTrue(
                end.work(1).data(end.allocate(8)).solicited().writeWithImmediate(target, 0, 5)));
    assertCalled(calls);
    near.expect(1, RECEIVE_WRITE, 8);
  }

  @Check
  void aFailureWakesAQueueArmedForSolicitedMessages() throws Exception {
    CompletionQueue queue = connect().completions();
    Semaphore calls = callsOf(queue);
    near.receive(1, 8);
    assertTrue(queue.armSolicited());
    far.run(end -> end.connection().disconnect());
    assertCalled(calls);
    near.next().assertStatus(1, Status.FLUSHED);
  }

  @Check
  void noWakeUpIsMissedHoweverArmingAndArrivalInterleave() throws Exception {
    Connection connection = connect();
    CompletionQueue queue = connection.completions();
    Semaphore calls = callsOf(queue);
    Region buffer = near.allocate(8);
    SplittableRandom random = new SplittableRandom(seed());
    Pending<?> echo = Traffic.echo(far);
    for (int round = scaled(3000, 100); round > 0; round--) {
      assertTrue(connection.receive(round, buffer));
      assertTrue(near.work(round).unsignalled().send());
      // Spread over the round trips of all devices, from under a microsecond to a hundred.
      long until = System.nanoTime() + random.nextLong(1L << random.nextInt(8, 18));
      while (System.nanoTime() - until < 0) {
        Thread.onSpinWait();
      }
      do {
        calls.drainPermits();
        if (round % 4 == 0) {
          near.await(queue, Completion::check);
          break;
        } else if (queue.arm()) {
          assertCalled(calls);
        }
      } while (queue.poll(Completion::check) == 0);
    }
    connection.disconnect();
    echo.join();
  }

  @Check(Place.ONE_PROCESS)
  void anIdleConnectionKeepsNoThreadBusy() throws Exception {
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    assumeTrue(threads.isThreadCpuTimeSupported(), "The JVM does not measure threads' time");
    connect();
    settle();
    near.receive(1, 8);
    Duration window = Duration.ofMillis(200);
    long start = System.nanoTime();
    long usedNs;
    do {
      long[] ids =
          Stream.concat(Footprint.deviceThreads().stream(), Stream.of(Thread.currentThread()))
              .mapToLong(Thread::threadId)
              .toArray();
      long[] before = threads.getThreadCpuTime(ids);
      assertEquals(0, near.connection().completions().await(window, Completion::check));
      long[] after = threads.getThreadCpuTime(ids);
      usedNs =
          IntStream.range(0, ids.length).mapToLong(i -> Math.max(0, after[i] - before[i])).sum();
      assertTrue(
          System.nanoTime() - start < near.patience().toNanos(),
          "Idle for " + window + " took " + usedNs + " ns of CPU");
    } while (usedNs > window.toNanos() * subject.timeoutScale() / 100);
  }

  private static Semaphore callsOf(Notifier queue) {
    Semaphore calls = new Semaphore(0);
    queue.onReady(calls::release);
    return calls;
  }

  private void assertCalled(Semaphore calls) throws InterruptedException {
    assertTrue(
        calls.tryAcquire(near.patience().toNanos(), TimeUnit.NANOSECONDS),
        "The callback did not run");
  }

  private static void assertNotCalled(Semaphore calls) throws InterruptedException {
    assertFalse(calls.tryAcquire(MOMENT.toNanos(), TimeUnit.NANOSECONDS), "The callback ran");
  }

  private void assertWokenByClose(AutoCloseable queue, Callable<Object> wait) throws Exception {
    Sleeper<Object> sleeper = Sleeper.start(near, Thread.ofPlatform().daemon(), wait);
    queue.close();
    assertFails(Reason.CLOSED, sleeper.result()::join);
  }
}
