package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_ATOMIC;
import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Access.ZERO_BASED;
import static dev.verbena.core.Operation.FETCH_AND_ADD;
import static dev.verbena.core.Operation.READ;
import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static dev.verbena.core.Operation.WRITE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import dev.verbena.core.Window;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;

/** Lending part of a region, and taking it back. */
abstract class WindowTests extends RefusalTopic {
  private static final int OFFSET = 4000;
  private static final int LENGTH = 256;
  private static final List<Memory> MEMORIES = List.of(Memory.ALLOCATED, Memory.SHARED_ARENA);

  @BeforeEach
  void needWindows() throws Exception {
    need(Capability.WINDOWS);
  }

  @Check
  void aWindowOpensPartOfARegionThatGrantsNothing() throws Exception {
    connect();
    for (Memory memory : MEMORIES) {
      writeAndReadBack(lend(memory, REMOTE_READ, REMOTE_WRITE));
    }
  }

  @Check
  void aZeroBasedWindowStartsAtAddressZero() throws Exception {
    need(Capability.ZERO_BASED_ADDRESSING);
    connect();
    RemoteRegion window = lend(Memory.ALLOCATED, ZERO_BASED, REMOTE_READ, REMOTE_WRITE);
    assertEquals(0, window.address());
    writeAndReadBack(window);
  }

  @Check
  void aWindowTakesAtomics() throws Exception {
    need(Capability.ATOMICS);
    connect();
    RemoteRegion window = lend(Memory.ALLOCATED, REMOTE_ATOMIC);
    assertTrue(near.work(1).data(near.allocate(8)).fetchAndAdd(window, 8, 5));
    near.expect(1, FETCH_AND_ADD, 8);
    far.run(end -> assertEquals(5, end.kept(Region.class).memory().get(JAVA_LONG, OFFSET + 8)));
  }

  @Check
  void theRestOfTheRegionStaysShut() throws Exception {
    for (long offset : new long[] {-1, LENGTH - lengthFor(REMOTE_WRITE) + 1}) {
      connect();
      RemoteRegion window = lend(Memory.ALLOCATED, REMOTE_WRITE);
      assertWriteRefused(new RemoteRegion(window.address() + offset, window.key(), LENGTH));
    }
  }

  @Check
  void aWindowGrantsOnlyItsOwnAccess() throws Exception {
    connect();
    assertWriteRefused(lend(Memory.ALLOCATED, REMOTE_READ));
  }

  @Check
  void aWindowIsShutToOtherConnections() throws Exception {
    connect();
    RemoteRegion window = lend(Memory.ALLOCATED, REMOTE_WRITE);
    connect();
    assertWriteRefused(window);
  }

  @Check
  void aWindowIsShutOnceItsConnectionHasClosed() throws Exception {
    connect();
    RemoteRegion window = lendAndUse(Memory.ALLOCATED);
    far.run(end -> end.connection().close());
    connect();
    assertWriteRefused(window);
  }

  @Check
  void closingAWindowEndsTheLoan() throws Exception {
    for (Memory memory : MEMORIES) {
      connect();
      RemoteRegion window = lendAndUse(memory);
      far.run(end -> end.kept(Window.class).close());
      assertWriteRefused(window);
    }
  }

  @Check
  void closingTheRegionEndsTheLoan() throws Exception {
    connect();
    RemoteRegion window = lendAndUse(Memory.SHARED_ARENA);
    far.run(end -> end.kept(Region.class).close());
    assertWriteRefused(window);
  }

  @Check
  void aSendWithInvalidateEndsTheLoanAndSaysSo() throws Exception {
    for (Memory memory : MEMORIES) {
      connect();
      RemoteRegion window = lendAndUse(memory);
      RemoteRegion buffer = far.receive(1, 8);
      assertTrue(near.work(1).data(near.filled(8, 1)).sendWithInvalidate(window.key()));
      near.expect(1, SEND, 8);
      far.run(
          end -> {
            Done done = end.expect(1, RECEIVE, 8);
            assertEquals(Optional.of(window.key()), done.invalidatedKey());
            assertEquals(Optional.empty(), done.immediate());
            Bytes.assertPattern(1, end.memory(buffer));
          });
      assertWriteRefused(window);
      far.run(end -> end.kept(Window.class).close());
    }
  }

  @Check
  void aKeyThatIsNoWindowsCannotBeInvalidated() throws Exception {
    Connection other = connect();
    connect();
    RemoteRegion source = far.filled(8, 1, REMOTE_READ);
    far.receive(1, 8);
    assertTrue(near.work(1).sendWithInvalidate(source.key()));
    List<Done> left = near.awaitEnd();
    assertEquals(List.of(1L), ids(left));
    if (subject.refusalsReachTheRequest()) {
      left.getFirst().assertStatus(1, Status.REMOTE_INVALID_REQUEST);
    }
    far.run(end -> assertNotEquals(Status.SUCCESS, end.awaitEnd().getFirst().status()));
    assertTrue(other.work(2).data(near.allocate(8)).read(source, 0));
    near.next(other.completions()).assertSucceeded(2, READ, 8);
  }

  @Check
  void windowsCanBeBoundAndClosedWithoutEnd() throws Exception {
    connect((_, options) -> options.sendDepth(4));
    for (int round = scaled(50, 10); round > 0; round--) {
      lendAndUse(Memory.ALLOCATED);
      far.run(end -> end.kept(Window.class).close());
    }
  }

  /** The far end binds a window and sends its descriptor, as the contract of binding asks. */
  private RemoteRegion lend(Memory memory, Access... access) throws Exception {
    Region inbox = near.receive(7, RemoteRegion.BYTES);
    far.run(
        end -> {
          Region region = end.keep(memory.make(end, 8192));
          Region message = end.allocate(RemoteRegion.BYTES);
          end.keep(end.connection().bind(region, OFFSET, LENGTH, access))
              .remote()
              .writeTo(message.memory(), 0);
          assertTrue(end.work(7).data(message).send());
          end.expect(7, SEND, RemoteRegion.BYTES);
        });
    near.expect(7, RECEIVE, RemoteRegion.BYTES);
    RemoteRegion window = RemoteRegion.from(inbox.memory(), 0);
    assertEquals(LENGTH, window.size());
    return window;
  }

  /** A device that remembers keys has then seen this one work. */
  private RemoteRegion lendAndUse(Memory memory) throws Exception {
    RemoteRegion window = lend(memory, REMOTE_READ, REMOTE_WRITE);
    assertTrue(near.work(8).data(near.allocate(8)).read(window, 0));
    near.expect(8, READ, 8);
    return window;
  }

  private void writeAndReadBack(RemoteRegion window) throws Exception {
    Region back = near.allocate(LENGTH);
    assertTrue(near.work(1).data(near.filled(LENGTH, 1)).write(window, 0));
    assertTrue(near.work(2).data(back).read(window, 0));
    near.expect(1, WRITE, LENGTH);
    near.expect(2, READ, LENGTH);
    Bytes.assertPattern(1, back.memory());
    far.run(end -> Bytes.assertOnly(1, end.kept(Region.class).memory(), OFFSET, LENGTH));
  }

  private void assertWriteRefused(RemoteRegion window) throws Exception {
    assertAccessRefused(REMOTE_WRITE, window);
    far.run(end -> Bytes.assertZero(end.kept(Region.class).memory()));
  }
}
