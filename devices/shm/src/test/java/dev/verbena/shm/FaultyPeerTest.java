package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.LocalMessage;
import dev.verbena.linux.MemoryFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Whatever a peer writes, only its own connection ends, and only granted memory changes. */
final class FaultyPeerTest {
  private static final Duration WAIT = Duration.ofSeconds(20);
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  private static final int PART = 256;

  private final Device device = Device.open("shm");
  private final Listener listener = device.listen(ANY_PORT);

  // Four parts: a guard, one that peers may write, one for receives, and a guard.
  private final MemorySegment memory = Arena.ofAuto().allocate(4 * PART, 8);
  private final RemoteRegion open =
      device
          .domain()
          .register(memory.asSlice(PART, PART), Access.REMOTE_WRITE, Access.REMOTE_ATOMIC)
          .remote();
  private final Region inbox = device.domain().register(memory.asSlice(2 * PART, PART));

  @AfterEach
  void guardsAreUntouchedAndTheDeviceStillWorks() throws Exception {
    try (device) {
      MemorySegment zeros = MemorySegment.ofArray(new byte[PART]);
      assertEquals(-1, memory.asSlice(0, PART).mismatch(zeros));
      assertEquals(-1, memory.asSlice(3 * PART).mismatch(zeros));
      Connection client = device.newConnection(ConnectionOptions.defaults());
      var connected = client.connectAsync(listener.address());
      listener.accept(ConnectionOptions.defaults());
      assertTrue(connected.get().work(1).data(inbox, 0, 8).write(open, 0));
      assertEquals(1, client.completions().await(WAIT, Completion::check));
    }
  }

  @Test
  void anUnknownRecordIsAProtocolError() throws Exception {
    assertEnds(
        Reason.PROTOCOL_ERROR, "unknown kind 99", peer -> peer.post(99, 0, 0, 0, 0, 0, _ -> {}));
  }

  @Test
  void aRecordLongerThanTheRingIsAProtocolError() throws Exception {
    assertEnds(
        Reason.PROTOCOL_ERROR,
        "past the end",
        peer -> peer.post(Records.SEND, 0xffff, 0, 0, 0, 0, _ -> {}));
  }

  @Test
  void aBurstsRecordLongerThanTheRingIsAProtocolError() throws Exception {
    assertEnds(
        Reason.PROTOCOL_ERROR,
        "past the end",
        peer -> peer.post(Records.SEND | Records.MORE, 0xffff, 0, 0, 0, 0, _ -> {}));
  }

  @Test
  void aPartOutsideItsRequestIsAProtocolError() throws Exception {
    for (int position : new int[] {-8, PART - 4, Integer.MAX_VALUE}) {
      assertEnds(
          Reason.PROTOCOL_ERROR,
          "outside its own request",
          peer ->
              peer.post(
                  Records.WRITE,
                  8,
                  open.address(),
                  open.key(),
                  PART,
                  position,
                  body -> body.set(JAVA_LONG, 0, -1)));
    }
  }

  @Test
  void aGrantOfMemoryThatCouldShrinkOrIsTooSmallIsAProtocolError() throws Exception {
    ByteBuffer grant = new Grant(0, 1, 1, 0, 8192, 0).toBytes();
    assertEnds(Reason.PROTOCOL_ERROR, "no sealed memory", peer -> peer.send(grant, peer.socket));
    int small = MemoryFile.create(4096);
    assertEnds(Reason.PROTOCOL_ERROR, "no sealed memory", peer -> peer.send(grant, small));
    Descriptors.close(small);
  }

  @Test
  void aSendFromOutsideItsGrantIsAProtocolError() throws Exception {
    int file = MemoryFile.create(4096);
    assertEnds(
        Reason.PROTOCOL_ERROR,
        "outside a region",
        peer -> {
          peer.area.setGrant(0, 1);
          peer.send(new Grant(0, 1, 1, 0, 4096, 0).toBytes(), file);
          peer.post(
              Records.PULL,
              Records.PIECE_BYTES,
              0,
              0,
              8,
              0,
              piece -> {
                piece.set(JAVA_INT, Records.PIECE_SERIAL, 1);
                piece.set(JAVA_LONG, Records.PIECE_OFFSET, 4090);
                piece.set(JAVA_LONG, Records.PIECE_LENGTH, 8);
              });
        });
    Descriptors.close(file);
  }

  @Test
  void acknowledgingWhatWasNeverSentIsAProtocolError() throws Exception {
    try (FakePeer peer = new FakePeer(listener.address());
        Connection connection = accept(peer)) {
      peer.area.setConsumed(1 << 30);
      assertTrue(connection.work(1).send());
      assertTrue(connection.awaitDisconnect(WAIT));
      assertEquals(Reason.PROTOCOL_ERROR, connection.failure().orElseThrow().reason());
    }
  }

  @Test
  void aPeerThatStopsInTheMiddleOfAnAccessIsWaitedForButDoesNotHangTheClose() throws Exception {
    RemoteRegion granted = device.domain().allocate(8, Access.REMOTE_WRITE).remote();
    try (FakePeer peer = new FakePeer(listener.address())) {
      Connection connection = accept(peer);
      peer.post(Records.WRITE, 8, granted.address(), granted.key(), 8, 0, _ -> {});
      peer.post(Records.SEND, 0, 0, 0, 0, 0, _ -> {});
      assertEquals(1, connection.completions().await(WAIT, Completion::check));
      peer.area.setTouching(1);
      long startNs = System.nanoTime();
      connection.close();
      assertTrue(System.nanoTime() - startNs >= DirectAccess.LONGEST_WAIT_NS, "It did not wait");
      assertEquals(Connection.State.CLOSED, connection.state());
    }
  }

  @Test
  void memoryThatThePeerMayOnlyReadCannotBeMappedWritable() throws Exception {
    Region readable = device.domain().allocate(4096, Access.REMOTE_READ);
    Region writable = device.domain().allocate(4096, Access.REMOTE_WRITE);
    Region lent = device.domain().allocate(4096);
    try (FakePeer peer = new FakePeer(listener.address());
        Connection connection = accept(peer)) {
      RemoteRegion remote = readable.remote();
      peer.post(Records.READ, 8, remote.address(), remote.key(), 8, 0, _ -> {});
      assertEquals(remote.key(), nextGrantIsReadOnly(peer).key());

      // Sending from a region does not hand over what its key would allow.
      assertTrue(connection.work(1).data(writable).send());
      assertEquals(0, nextGrantIsReadOnly(peer).key());

      connection.bind(lent, 0, 8, Access.REMOTE_READ, Access.REMOTE_WRITE);
      assertEquals(0, nextGrantIsReadOnly(peer).key());
    }
  }

  private static Grant nextGrantIsReadOnly(FakePeer peer) throws InterruptedException {
    Control control = Control.own();
    long startNs = System.nanoTime();
    while (control.receive(peer.socket) != Control.GRANT) {
      control.closeDescriptor();
      assertTrue(System.nanoTime() - startNs < WAIT.toNanos(), "No grant came");
      Thread.sleep(1);
    }
    int file = control.descriptor();
    Grant grant = Objects.requireNonNull(Grant.read(control.bytes()));
    MemoryFile.unmap(MemoryFile.mapReadOnly(file, grant.size()));
    assertThrows(RdmaException.class, () -> MemoryFile.map(file, grant.size()));
    Descriptors.close(file);
    return grant;
  }

  @Test
  void randomRecordsEndOnlyTheirOwnConnection() throws Exception {
    long seed = Long.getLong("verbena.seed", 20);
    System.out.println("randomRecordsEndOnlyTheirOwnConnection: seed " + seed);
    Random random = new Random(seed);
    int[] edges = {0, 1, 8, 16, 24, PART - 8, PART - 1, PART, PART + 1, -1, -8, Integer.MAX_VALUE};
    for (int round = 0; round < 500; round++) {
      int[] picks = random.ints(4, 0, edges.length).map(index -> edges[index]).toArray();
      int kind = random.nextInt(Records.SEND, Records.PULL_WRITE + 1);
      byte[] noise = new byte[PART];
      random.nextBytes(noise);
      try (FakePeer peer = new FakePeer(listener.address());
          Connection connection = accept(peer)) {
        peer.post(
            round % 2 == 0 ? kind : kind | Records.MORE,
            picks[0] & 0xffff,
            open.address() + picks[1],
            open.key(),
            picks[2],
            picks[3],
            body -> body.copyFrom(MemorySegment.ofArray(noise)));
        peer.area.setEnding(random.nextInt() | 1);
        assertTrue(endsWhilePolled(connection), "round " + round);
      }
    }
  }

  @Test
  void aMalformedGreetingIsDropped() throws Exception {
    try (FakePeer noArea = new FakePeer(listener.address());
        FakePeer cutShort = new FakePeer(listener.address())) {
      noArea.send(noArea.greeting(), LocalMessage.NONE);
      cutShort.send(cutShort.greeting().limit(9), LocalMessage.NONE);
      assertTrue(noArea.isDroppedInSilence());
      assertTrue(cutShort.isDroppedInSilence());
      assertTrue(listener.poll().isEmpty());
    }
  }

  @Test
  void aSilentClientIsDropped() throws Exception {
    ListenOptions impatient = ListenOptions.defaults().handshakeTimeout(Duration.ofMillis(50));
    try (FakePeer peer = new FakePeer(device.listen(ANY_PORT, impatient).address())) {
      assertTrue(peer.isDroppedInSilence());
    }
  }

  /** Polls, so that an exception out of the protocol would fail the test. */
  private static boolean endsWhilePolled(Connection connection) {
    long start = System.nanoTime();
    while (connection.state() == Connection.State.CONNECTED) {
      connection.completions().poll(_ -> {});
      if (System.nanoTime() - start > WAIT.toNanos()) {
        return false;
      }
    }
    return true;
  }

  private Connection accept(FakePeer peer) throws InterruptedException {
    peer.greet();
    Connection connection = listener.accept(ConnectionOptions.defaults());
    assertTrue(connection.receive(0, inbox));
    return connection;
  }

  private void assertEnds(Reason reason, String words, Consumer<FakePeer> misdeed)
      throws InterruptedException {
    try (FakePeer peer = new FakePeer(listener.address());
        Connection connection = accept(peer)) {
      misdeed.accept(peer);
      assertTrue(connection.awaitDisconnect(WAIT));
      RdmaException failure = connection.failure().orElseThrow();
      assertEquals(reason, failure.reason());
      assertTrue(failure.getMessage().contains(words), failure.getMessage());
    }
  }
}
