package dev.verbena.shm;

import static dev.verbena.shm.IsolationTest.mappedFiles;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import dev.verbena.core.Window;
import dev.verbena.testkit.ConnectedPair;
import dev.verbena.testkit.WithConnectedPair;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** Allocated memory moves with one copy, and what opens that way also closes. */
@WithConnectedPair(device = "shm")
final class FastWayTest {
  private static final Duration WAIT = Duration.ofSeconds(20);
  private static final int SIZE = 1 << 20;

  @Test
  void readsAndWritesOfAllocatedMemoryAreNotStagedAfterTheFirst(ConnectedPair pair)
      throws Exception {
    Connection client = pair.client();
    RemoteRegion far =
        pair.server().domain().allocate(SIZE, Access.REMOTE_READ, Access.REMOTE_WRITE).remote();
    Region near = client.domain().allocate(SIZE);
    awaitGrant(client, near, far);
    long staged = client.count(Counter.BYTES_STAGED);

    finish(client, client.work(1).data(near).write(far, 0));
    finish(client, client.work(2).data(near).read(far, 0));

    assertEquals(staged, client.count(Counter.BYTES_STAGED));
  }

  @Test
  void aLargeSendIsStagedOnlyFromMemoryThatTheUserBrought(ConnectedPair pair) throws Exception {
    Connection client = pair.client();
    Region inbox = pair.server().domain().register(Arena.ofAuto().allocate(SIZE));
    assertTrue(pair.server().receive(1, inbox) && pair.server().receive(2, inbox));

    finish(client, client.work(1).data(client.domain().allocate(SIZE)).send());
    assertEquals(0, client.count(Counter.BYTES_STAGED));

    finish(
        client,
        client.work(2).data(client.domain().register(Arena.ofAuto().allocate(SIZE))).send());
    assertEquals(SIZE, client.count(Counter.BYTES_STAGED));
  }

  @Test
  void aGrantedRegionRefusesWhatItsKeyDoesNotAllow(ConnectedPair pair) throws Exception {
    Connection client = pair.client();
    Region far = pair.server().domain().allocate(SIZE, Access.REMOTE_READ);
    Region near = client.domain().allocate(SIZE);
    awaitGrant(client, near, far.remote());
    near.memory().fill((byte) 1);

    assertRefused(client, client.work(1).data(near).write(far.remote(), 0));
    assertEquals(0, far.memory().get(JAVA_BYTE, 0));
  }

  @Test
  void closingAGrantedRegionEndsItsKeyAndThePeersMapping(ConnectedPair pair) throws Exception {
    Connection client = pair.client();
    Region near = client.domain().allocate(SIZE);
    long before = mappedFiles();
    Region far = pair.server().domain().allocate(SIZE, Access.REMOTE_READ);
    RemoteRegion remote = far.remote();
    awaitGrant(client, near, remote);

    far.close();

    for (int waits = 0; mappedFiles() != before && waits < 2000; waits++) {
      Thread.sleep(10);
    }
    assertEquals(before, mappedFiles());
    assertRefused(client, client.work(1).data(near).read(remote, 0));
  }

  @Test
  void regionsBeyondTheGrantTableStillWork(ConnectedPair pair) throws Exception {
    Connection client = pair.client();
    Region near = client.domain().allocate(Long.BYTES);
    for (long i = 0; i < SendArea.GRANT_SLOTS + 10; i++) {
      Region far = pair.server().domain().allocate(Long.BYTES, Access.REMOTE_READ);
      far.memory().set(JAVA_LONG, 0, i);
      for (int twice = 0; twice < 2; twice++) {
        near.memory().set(JAVA_LONG, 0, -1);
        finish(client, client.work(i).data(near).read(far.remote(), 0));
        assertEquals(i, near.memory().get(JAVA_LONG, 0));
      }
    }
  }

  @Test
  void aWindowIsReadAndWrittenWithOneCopyFromTheFirstRequest(ConnectedPair pair) throws Exception {
    Connection client = pair.client();
    Region far = pair.server().domain().allocate(3 * SIZE);
    Region near = client.domain().allocate(SIZE);
    for (byte round = 1; round < 4; round++) {
      try (Window window =
          pair.server().bind(far, SIZE, SIZE, Access.REMOTE_READ, Access.REMOTE_WRITE)) {
        near.memory().fill(round);
        finish(client, client.work(1).data(near).write(window.remote(), 0));
        near.memory().fill((byte) 0);
        finish(client, client.work(2).data(near).read(window.remote(), 0));
      }
      assertEquals(-1, near.memory().mismatch(far.memory().asSlice(SIZE, SIZE)));
      assertEquals(round, near.memory().get(JAVA_BYTE, SIZE - 1));
    }
    assertEquals(0, far.memory().get(JAVA_BYTE, SIZE - 1) | far.memory().get(JAVA_BYTE, 2 * SIZE));
    assertEquals(0, client.count(Counter.BYTES_STAGED));
  }

  @Test
  void aSecondRegistrationOfAllocatedMemoryTakesOneCopyUntilItCloses(ConnectedPair pair)
      throws Exception {
    Connection client = pair.client();
    Region original = pair.server().domain().device().newDomain().allocate(2 * SIZE);
    MemorySegment part = original.memory().asSlice(SIZE).fill((byte) 7);
    Region far = pair.server().domain().register(part, Access.REMOTE_READ, Access.ZERO_BASED);
    RemoteRegion remote = far.remote();
    Region near = client.domain().allocate(SIZE);
    awaitGrant(client, near, remote);
    assertEquals(-1, near.memory().mismatch(part));

    far.close();

    assertRefused(client, client.work(1).data(near).read(remote, 0));
  }

  @Test
  void aReadStopsAtItsWindowsEdge(ConnectedPair pair) throws Exception {
    Connection client = pair.client();
    Region far = pair.server().domain().allocate(64);
    RemoteRegion window = pair.server().bind(far, 8, 8, Access.REMOTE_READ).remote();
    assertRefused(client, client.work(1).data(client.domain().allocate(8)).read(window, 1));
  }

  @Test
  void aReadNeverBringsWhatWasWrittenAfterItsWindowClosed(ConnectedPair pair) throws Exception {
    Connection client = pair.client();
    Region far = pair.server().domain().allocate(SIZE);
    Region near = client.domain().allocate(SIZE);
    Window window = pair.server().bind(far, 0, SIZE, Access.REMOTE_READ);
    RemoteRegion remote = window.remote();
    Thread reader = repeat(client, () -> client.work(0).data(near).unsignalled().read(remote, 0));

    window.close();
    far.memory().asSlice(SIZE - 8).fill((byte) 2);

    assertTrue(reader.join(WAIT));
    assertEquals(0, near.memory().get(JAVA_BYTE, SIZE - 1));
    assertEquals(Optional.of(Status.REMOTE_ACCESS_ERROR), client.failure().orElseThrow().status());
  }

  @Test
  void windowsBeyondTheirTableStillWork(ConnectedPair pair) throws Exception {
    Connection client = pair.client();
    Region far = pair.server().domain().allocate(SIZE);
    Region near = client.domain().allocate(Long.BYTES);
    for (long i = 0; i < 1100; i++) {
      far.memory().setAtIndex(JAVA_LONG, i, i);
      Window window = pair.server().bind(far, i * Long.BYTES, Long.BYTES, Access.REMOTE_READ);
      finish(client, client.work(i).data(near).read(window.remote(), 0));
      assertEquals(i, near.memory().get(JAVA_LONG, 0));
    }
  }

  /**
   * An owner waits only so long for a writer that the scheduler has stopped. A round in which it
   * gave up proves nothing and is repeated, and the test fails if it always gives up.
   */
  @Test
  void memoryStaysStillOnceItsOwnerHasDisconnected() throws Exception {
    for (int round = 0; round < 20; round++) {
      try (ConnectedPair pair = ConnectedPair.open("shm", InetAddress.getLoopbackAddress())) {
        Connection client = pair.client();
        Region far = pair.server().domain().allocate(SIZE, Access.REMOTE_READ, Access.REMOTE_WRITE);
        RemoteRegion remote = far.remote();
        Region near = client.domain().allocate(SIZE);
        awaitGrant(client, near, remote);
        near.memory().fill((byte) 1);
        Thread writer =
            repeat(client, () -> client.work(0).data(near).unsignalled().write(remote, 0));

        long startNs = System.nanoTime();
        pair.server().disconnect();
        boolean gaveUp = System.nanoTime() - startNs >= DirectAccess.LONGEST_WAIT_NS;
        far.memory().asSlice(SIZE - 8).fill((byte) 2);

        assertTrue(writer.join(WAIT));
        if (!gaveUp) {
          assertEquals(2, far.memory().get(JAVA_BYTE, SIZE - 1));
          return;
        }
      }
    }
    throw new AssertionError("The owner never saw the writer finish its copy");
  }

  /**
   * Posts a request over and over until the connection ends, and returns once that is under way.
   */
  private static Thread repeat(Connection client, BooleanSupplier post)
      throws InterruptedException {
    CountDownLatch underWay = new CountDownLatch(100);
    Thread thread =
        Thread.ofPlatform()
            .start(
                () -> {
                  while (client.state() == Connection.State.CONNECTED) {
                    if (post.getAsBoolean()) {
                      underWay.countDown();
                    } else {
                      client.completions().poll(_ -> {});
                    }
                  }
                });
    assertTrue(underWay.await(WAIT.toSeconds(), TimeUnit.SECONDS));
    return thread;
  }

  /** Reads until one read stages nothing. The grant travels beside the first answer. */
  private static void awaitGrant(Connection client, Region near, RemoteRegion far)
      throws InterruptedException {
    for (long start = System.nanoTime(); System.nanoTime() - start < WAIT.toNanos(); ) {
      long staged = client.count(Counter.BYTES_STAGED);
      finish(client, client.work(0).data(near).read(far, 0));
      if (client.count(Counter.BYTES_STAGED) == staged) {
        return;
      }
    }
    throw new AssertionError("The region was never granted");
  }

  private static void finish(Connection client, boolean posted) throws InterruptedException {
    assertTrue(posted);
    assertEquals(1, client.completions().await(WAIT, Completion::check));
  }

  private static void assertRefused(Connection client, boolean posted) throws InterruptedException {
    assertTrue(posted);
    assertEquals(
        1,
        client
            .completions()
            .await(WAIT, done -> assertEquals(Status.REMOTE_ACCESS_ERROR, done.status())));
  }
}
