package dev.verbena.shm;

import static dev.verbena.shm.IsolationTest.mappedFiles;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import dev.verbena.testkit.ConnectedPair;
import dev.verbena.testkit.WithConnectedPair;
import java.lang.foreign.Arena;
import java.time.Duration;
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
    for (long i = 0; i < Lane.GRANT_SLOTS + 10; i++) {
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
  void memoryStaysStillOnceItsOwnerHasDisconnected(ConnectedPair pair) throws Exception {
    Connection client = pair.client();
    Region far = pair.server().domain().allocate(SIZE, Access.REMOTE_READ, Access.REMOTE_WRITE);
    Region near = client.domain().allocate(SIZE);
    awaitGrant(client, near, far.remote());
    near.memory().fill((byte) 1);
    Thread writer =
        Thread.ofPlatform()
            .start(
                () -> {
                  while (client.state() == Connection.State.CONNECTED) {
                    client.work(0).data(near).unsignalled().write(far.remote(), 0);
                  }
                });
    while (client.count(Counter.WRITES) < 100) {
      Thread.onSpinWait();
    }

    long start = System.nanoTime();
    pair.server().disconnect();
    Duration waited = Duration.ofNanos(System.nanoTime() - start);
    far.memory().asSlice(SIZE - 8).fill((byte) 2);

    assertTrue(writer.join(WAIT));
    assumeTrue(waited.toMillis() < 250, "The writer was stopped for longer than shm waits");
    assertEquals(2, far.memory().get(JAVA_BYTE, SIZE - 1));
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
