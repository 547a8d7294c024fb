package dev.verbena.transport;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.verbena.core.Access;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** A peer reaches a buffer only while that buffer is lent to that peer. */
@ParameterizedClass
@ValueSource(strings = {"shm", "iwarp", "roce"})
final class LendingTest {
  private final Ends ends;
  private final BufferPool pool;
  private final Buffer lent;
  private final Peer client;
  private final RemoteBuffer place;

  LendingTest(String device) throws InterruptedException {
    ends = new Ends(device, TransportOptions.defaults());
    pool = ends.serving.newPool(2, 4096, Access.REMOTE_READ, Access.REMOTE_WRITE);
    lent = pool.poll().set("l".repeat(4096));
    client = ends.connect();
    place = ends.accepted().locate(lent);
    // The second read takes any fast path that the first has opened.
    for (int i = 0; i < 2; i++) {
      assertEquals(lent.text(), read(client, place).text());
    }
  }

  @AfterEach
  void close() {
    ends.close();
  }

  @Test
  void itsKeyOpensNoOtherBufferOfThePool() {
    long apart = pool.poll().memory().address() - lent.memory().address();
    assertRefused(() -> read(client, new RemoteBuffer(place.address() + apart, place.key(), 4096)));
  }

  @Test
  void anotherClientCannotUseItsKey() throws InterruptedException {
    Peer stranger = ends.connect();
    assertRefused(() -> read(stranger, place));
  }

  @Test
  void itCannotBeReadOnceItIsBackInThePool() {
    lent.close();
    assertRefused(() -> read(client, place));
  }

  @Test
  void itCannotBeWrittenOnceItIsBackInThePool() {
    MemorySegment memory = lent.memory();
    lent.close();
    assertRefused(() -> client.write(ends.calling.allocate(4096).set("x".repeat(4096)), place));
    assertEquals('l', memory.get(JAVA_BYTE, 0));
  }

  private Buffer read(Peer peer, RemoteBuffer from) throws InterruptedException {
    return peer.read(ends.calling.allocate(4096), from);
  }

  private static void assertRefused(Executable access) {
    assertEquals(
        Optional.of(Status.REMOTE_ACCESS_ERROR),
        assertThrows(RdmaException.class, access).status());
  }
}
