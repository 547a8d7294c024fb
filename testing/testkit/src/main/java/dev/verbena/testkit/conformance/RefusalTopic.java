package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_ATOMIC;
import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.Connection.State;
import dev.verbena.core.Counter;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import dev.verbena.core.Work;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A topic whose tests make requests fail, and check all that must follow. */
abstract class RefusalTopic extends Topic {
  /** Returns the kinds of remote access that the device has. */
  final List<Access> accesses() throws Exception {
    return has(Capability.ATOMICS)
        ? List.of(REMOTE_READ, REMOTE_WRITE, REMOTE_ATOMIC)
        : List.of(REMOTE_READ, REMOTE_WRITE);
  }

  static int lengthFor(Access access) {
    return access == REMOTE_ATOMIC ? 8 : 64;
  }

  /** Tries the operation that needs an access, on the latest connection. */
  final void assertAccessRefused(Access access, RemoteRegion target) throws Exception {
    Region local = near.filled(lengthFor(access), 2);
    assertEndsInFailure(
        Status.REMOTE_ACCESS_ERROR,
        work ->
            switch (access) {
              case REMOTE_READ -> work.data(local).read(target, 0);
              case REMOTE_WRITE -> work.data(local).write(target, 0);
              default -> work.data(local).fetchAndAdd(target, 0, 1);
            });
    Bytes.assertPattern(2, local.memory());
  }

  /**
   * Posts a request that must fail, with a good write and a good send behind it and receives
   * waiting at both ends. Those must all be flushed, and have no effect.
   */
  final void assertEndsInFailure(Status status, Predicate<Work> doomed) throws Exception {
    Connection connection = near.connection();
    RemoteRegion witness =
        far.ask(
            end -> {
              Region region = end.allocate(8, REMOTE_WRITE);
              assertTrue(
                  end.connection().receive(21, region) && end.connection().receive(22, region));
              return region.remote();
            });
    Region source = near.filled(8, 3);
    assertTrue(connection.receive(11, source) && connection.receive(12, source));
    // A read finds its local region closed only when the answer comes, so the rest must wait.
    // On plain iWARP the target may likewise check a read only when it comes to answer.
    boolean late = status == Status.LOCAL_PROTECTION_ERROR || !subject.refusalsReachTheRequest();
    assertTrue(doomed.test(connection.work(1).batched()));
    Work write = connection.work(2).data(source).batched();
    assertTrue((late ? write.fenced() : write).write(witness, 0));
    assertTrue(connection.work(3).data(source).send());

    List<Done> left = near.awaitEnd();
    assertEquals(State.DISCONNECTED, connection.state());
    assertFlushed(receives(left), 11, 12);
    assertEquals(List.of(1L, 2L, 3L), ids(sends(left)), left::toString);
    boolean farKnowsWhy =
        far.ask(
            end -> {
              assertFlushed(end.awaitEnd(), 21, 22);
              Bytes.assertZero(end.memory(witness));
              return end.connection().failure().isPresent();
            });
    if (subject.refusalsReachTheRequest()) {
      RdmaException failure =
          sends(left).getFirst().assertStatus(1, status).failure().orElseThrow();
      assertMentions(status.meaning(), failure);
      assertMentions(connection.remoteAddress().getPort(), failure);
      assertFlushed(sends(left).subList(1, 3), 2, 3);
      assertEquals(Optional.of(status), connection.failure().flatMap(RdmaException::status));
      assertMentions(status.meaning(), sends(left).getLast().failure().orElseThrow());
      assertEquals(1, connection.count(Counter.FAILURES));
    } else {
      assertTrue(connection.failure().isPresent() || farKnowsWhy, "Neither end reports a failure");
    }
  }
}
