package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Operation.READ;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.api.function.Executable;

/** What every test starts with: two open devices, and ways to connect them. */
@SuppressWarnings("NullAway.Init") // Run calls begin before each test.
abstract class Topic {
  /** How long to watch for something that must not happen. */
  static final Duration MOMENT = Duration.ofMillis(30);

  static final int MIB = 1 << 20;

  DeviceConformance subject;
  End near;
  FarEnd far;

  final void begin(DeviceConformance subject, End near, FarEnd far) {
    this.subject = subject;
    this.near = near;
    this.far = far;
  }

  final Connection connect() throws Exception {
    return connect(Tuning.NONE);
  }

  final Connection connect(Tuning both) throws Exception {
    return connect(both, both);
  }

  /** Connects the near end to the far end. The new connection is the latest of each. */
  final Connection connect(Tuning nearTuning, Tuning farTuning) throws Exception {
    InetSocketAddress address = farAddress();
    Pending<?> accepted = far.start(end -> end.accept(farTuning.apply(end, end.options())));
    Connection connection =
        near.adopt(near.device().connect(address, nearTuning.apply(near, near.options())));
    accepted.join();
    if (subject.connectorSendsFirst()) {
      RemoteRegion source =
          far.ask(end -> end.connection().domain().allocate(1, REMOTE_READ).remote());
      assertTrue(connection.work(0).data(connection.domain().allocate(1)).read(source, 0));
      near.next(connection.sendCompletions()).assertSucceeded(0, READ, 1);
    }
    return connection;
  }

  /**
   * Starts to connect a new connection, which becomes the latest, and leaves the answer to the
   * test.
   */
  final Pending<Connection> startConnect(ConnectionOptions options) throws Exception {
    Connection connection = near.adopt(near.device().newConnection(options));
    return new Pending<>(connection.connectAsync(farAddress()), near.patience().multipliedBy(2));
  }

  final InetSocketAddress farAddress() throws Exception {
    return far.ask(end -> end.listener().address());
  }

  /**
   * Returns once the near end's earlier writes have landed. Their completions do not say so on
   * every device, but that of a later read does.
   */
  final void settle() throws Exception {
    RemoteRegion source = far.allocate(1, REMOTE_READ);
    assertTrue(near.work(-1).data(near.allocate(1)).read(source, 0));
    near.expect(-1, READ, 1);
  }

  final boolean has(Capability capability) throws Exception {
    return near.device().supports(capability) && far.ask(end -> end.device().supports(capability));
  }

  /** Skips the test on a device that lacks a capability. {@code LimitTests} checks the refusal. */
  final void need(Capability capability) throws Exception {
    assumeTrue(has(capability), "The device lacks " + capability);
  }

  /** Returns a limit that both ends meet, or {@code wanted} if that is less. */
  final int upTo(int wanted, Limit limit) throws Exception {
    return (int)
        Math.min(
            wanted,
            Math.min(near.device().limit(limit), far.ask(end -> end.device().limit(limit))));
  }

  /** Scales a large count or size to the device. */
  final int scaled(int usual, int least) {
    return Math.max(least, (int) (usual * subject.workScale()));
  }

  /** Returns a size of some MiB, unless scaled, that is a multiple of nothing. */
  final int large() {
    return scaled(4 * MIB, MIB / 4) | 13;
  }

  /** Returns sizes from 0 up, on both sides of each power of two and of Ethernet's MTU. */
  final List<Integer> sizes() {
    Set<Integer> sizes =
        new TreeSet<>(List.of(0, 47, 48, 49, 55, 56, 57, 1499, 1500, 1501, large()));
    for (int size = 2; size <= 128 * 1024; size *= 2) {
      sizes.addAll(List.of(size - 1, size, size + 1));
    }
    return List.copyOf(sizes);
  }

  /** Returns a seed, which {@code verbena.conformance.seed} fixes, and reports it. */
  static long seed() {
    long seed = Long.getLong("verbena.conformance.seed", new SplittableRandom().nextLong());
    System.getLogger("dev.verbena.testkit")
        .log(System.Logger.Level.INFO, "-Dverbena.conformance.seed=" + seed);
    return seed;
  }

  /** Checks that a call fails for a reason, and says why and what to do. */
  static RdmaException assertFails(Reason reason, Executable call) {
    RdmaException failure = assertThrows(RdmaException.class, call);
    assertEquals(reason, failure.reason(), failure::getMessage);
    assertFalse(failure.problem().isBlank() || failure.remedy().isBlank(), failure::getMessage);
    return failure;
  }

  static void assertMentions(Object part, Throwable failure) {
    assertTrue(
        String.valueOf(failure.getMessage()).contains(part.toString()),
        () -> "No '" + part + "' in: " + failure.getMessage());
  }

  static List<Long> ids(List<Done> completions) {
    return completions.stream().map(Done::id).toList();
  }

  static List<Done> sends(List<Done> completions) {
    return completions.stream().filter(done -> !done.isReceive()).toList();
  }

  static List<Done> receives(List<Done> completions) {
    return completions.stream().filter(Done::isReceive).toList();
  }

  /** Checks that exactly these requests were flushed, in this order. */
  static void assertFlushed(List<Done> completions, long... ids) {
    assertEquals(Arrays.stream(ids).boxed().toList(), ids(completions), completions::toString);
    completions.forEach(done -> done.assertStatus(done.id(), Status.FLUSHED));
  }
}
