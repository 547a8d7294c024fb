package dev.verbena.testkit.conformance;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.Operation;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Work;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a test: a device, what the test has made from it, and checks that either end needs.
 */
final class End implements AutoCloseable {
  private final EndSpec spec;
  private final Device device;
  private final List<Connection> connections = new ArrayList<>();
  private final Map<RemoteRegion, Region> regions = new HashMap<>();
  private final List<Object> kept = new ArrayList<>();
  private final Deque<Runnable> afterClose = new ArrayDeque<>();
  private @Nullable Listener listener;

  End(EndSpec spec) {
    this.spec = spec;
    this.device = spec.open();
  }

  EndSpec spec() {
    return spec;
  }

  Device device() {
    return device;
  }

  /** Returns how long to wait for something that must happen. */
  Duration patience() {
    return spec.patience();
  }

  ConnectionOptions options() {
    return ConnectionOptions.defaults().timeout(patience());
  }

  InetSocketAddress anyPort() {
    return new InetSocketAddress(spec.address(), 0);
  }

  /** Returns this end's listener, which starts with the default options unless one was made. */
  Listener listener() {
    return listener != null ? listener : listen(ListenOptions.defaults());
  }

  Listener listen(ListenOptions options) {
    listener = device.listen(anyPort(), options.handshakeTimeout(patience()));
    return listener;
  }

  ConnectionRequest request() throws InterruptedException {
    return listener().await(patience()).orElseThrow(() -> new AssertionError("Nobody connected"));
  }

  Connection accept(ConnectionOptions options) throws InterruptedException {
    return adopt(listener().accept(options));
  }

  /** Makes a connection the latest. */
  Connection adopt(Connection connection) {
    connections.add(connection);
    return connection;
  }

  /** Returns the latest connection. */
  Connection connection() {
    return connections.getLast();
  }

  List<Connection> connections() {
    return connections;
  }

  /** Adds two connections, the accepting end and then the connecting end of one link. */
  void connectToItself() throws Exception {
    Connection client = device.newConnection(options());
    Pending<Connection> connected =
        new Pending<>(client.connectAsync(listener().address()), patience());
    accept(options());
    adopt(connected.join());
  }

  /** Keeps an object for a later step to find by its type. */
  <T> T keep(T object) {
    kept.add(object);
    return object;
  }

  <T> T kept(Class<T> type) {
    return kept.reversed().stream()
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst()
        .orElseThrow();
  }

  void afterClose(Runnable action) {
    afterClose.push(action);
  }

  Region allocate(long size, Access... access) {
    return track(device.domain().allocate(size, access));
  }

  Region filled(long size, long seed, Access... access) {
    Region region = allocate(size, access);
    Bytes.fill(region.memory(), seed);
    return region;
  }

  /** Lets a later step find the region by its descriptor. */
  Region track(Region region) {
    regions.put(region.remote(), region);
    return region;
  }

  Region region(RemoteRegion descriptor) {
    return requireNonNull(regions.get(descriptor));
  }

  MemorySegment memory(RemoteRegion descriptor) {
    return region(descriptor).memory();
  }

  Work work(long id) {
    return connection().work(id);
  }

  /** Allocates a buffer and posts it on the latest connection. */
  Region receive(long id, long size) {
    Region buffer = allocate(size);
    assertTrue(connection().receive(id, buffer));
    return buffer;
  }

  /** Waits for the latest connection's next completion. */
  Done next() throws InterruptedException {
    return next(connection().completions());
  }

  Done next(CompletionQueue queue) throws InterruptedException {
    List<Done> taken = new ArrayList<>(1);
    assertEquals(
        1,
        queue.await(patience(), 1, completion -> taken.add(Done.of(completion))),
        "completions in time");
    return taken.getFirst();
  }

  Done expect(long id, Operation operation, long length) throws InterruptedException {
    return next().assertSucceeded(id, operation, length);
  }

  /** Waits for some completions, which a handler checks. */
  int await(CompletionQueue queue, Consumer<Completion> handler) throws InterruptedException {
    int count = queue.await(patience(), handler);
    assertTrue(count > 0, "No completion came in time");
    return count;
  }

  /** Takes the completions that are waiting, and waits for no more. */
  static List<Done> drain(CompletionQueue queue) {
    List<Done> taken = new ArrayList<>();
    int count;
    do {
      count = queue.poll(completion -> taken.add(Done.of(completion)));
    } while (count > 0);
    return taken;
  }

  /** Checks that nothing completes for a moment. Load can hide a fault here, but not fake one. */
  void assertQuiet() throws InterruptedException {
    connection()
        .completions()
        .await(Topic.MOMENT, completion -> fail("Unexpected: " + Done.of(completion)));
  }

  /** Waits for the latest connection to end, and returns what was left to poll by then. */
  List<Done> awaitEnd() throws InterruptedException {
    assertTrue(connection().awaitDisconnect(patience()), "The connection did not end");
    return drain(connection().completions());
  }

  /** Waits for something that nothing announces. */
  void until(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertTrue(
          System.nanoTime() - start < patience().toNanos(), () -> "Gave up waiting until " + what);
      LockSupport.parkNanos(100_000);
    }
  }

  /** Runs a task on a new thread of this JVM. */
  <T> Pending<T> beside(Thread.Builder kind, Callable<T> task) {
    FutureTask<T> future = new FutureTask<>(task);
    afterClose(kind.start(future)::interrupt);
    return new Pending<>(future, patience().multipliedBy(3));
  }

  <T> Pending<T> beside(Callable<T> task) {
    return beside(Thread.ofPlatform().daemon(), task);
  }

  @Override
  public void close() {
    try {
      device.close();
    } finally {
      while (!afterClose.isEmpty()) {
        afterClose.pop().run();
      }
    }
  }
}
