package dev.verbena.transport;

import static dev.verbena.harness.Waits.result;
import static dev.verbena.harness.Waits.until;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Status;
import dev.verbena.harness.Garbage;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"shm", "iwarp", "roce"})
final class PeerTest {
  private final String device;
  @AutoClose private final Ends ends;

  PeerTest(String device) {
    this.device = device;
    ends = new Ends(device, TransportOptions.defaults().sendDepth(8).receiveDepth(8));
  }

  @Test
  void eachOperationWorksInEachForm() throws Exception {
    Peer client = ends.connect();
    Peer server = ends.accepted();
    Buffer lent = ends.serving.allocate(4, Access.REMOTE_READ, Access.REMOTE_WRITE);
    var _ = server.sendAsync(ends.serving.allocate(16).set(server.locate(lent)));
    RemoteBuffer there = RemoteBuffer.from(client.receive(ends.calling.allocate(16)));
    Buffer out = ends.calling.allocate(4);
    Buffer in = ends.calling.allocate(4);
    Buffer inbox = ends.serving.allocate(4);

    client.write(out.set("wait"), there);
    assertEquals("wait", client.read(in, there).text());

    result(client.writeAsync(out.set("soon"), there));
    assertEquals("soon", result(client.readAsync(in, there)).text());
    Future<Buffer> arrival = server.receiveAsync(inbox);
    result(client.sendAsync(out));
    assertEquals("soon", result(arrival).text());

    CompletableFuture<String> heard = new CompletableFuture<>();
    OnError<Buffer> failed = (_, _, failure) -> heard.completeExceptionally(failure);
    assertTrue(server.receive(inbox, (_, message) -> heard.complete(message.text()), failed));
    assertTrue(
        client.write(
            out.set("call"),
            there,
            (peer, _) ->
                assertTrue(
                    peer.read(
                        in,
                        there,
                        (_, copy) -> assertTrue(peer.send(copy, OnSuccess.ignore(), failed)),
                        failed)),
            failed));
    assertEquals("call", result(heard));
    // The receiver may hear of a message before its sender has counted it.
    StatisticsSnapshot expected = new StatisticsSnapshot(2, 8, 1, 16, 3, 12, 3, 12, 0, 0);
    until(() -> expected.equals(client.statistics()));
    assertEquals(device, client.device());
  }

  @Test
  void listsGatherAndScatter() throws Exception {
    Peer client = ends.connect();
    BufferList parts = BufferList.of(ends.serving.allocate(3), ends.serving.allocate(9));
    Future<BufferList> arrival = ends.accepted().receiveAsync(parts);
    client.send(
        BufferList.of(
            ends.calling.allocate(8).set("g"),
            ends.calling.register(ByteBuffer.allocateDirect(8)).set("ather")));
    assertEquals(6, result(arrival).length());
    assertEquals("gat|her", parts.get(0).text() + "|" + parts.get(1).text());
  }

  @Test
  void aFullQueueIsAValueAndEachReceiveFailsOnceAtTheEnd() throws Exception {
    Peer client = ends.connect();
    List<Object> calls = new CopyOnWriteArrayList<>();
    Buffer buffer = ends.calling.allocate(1);
    for (int i = 0; i < 9; i++) {
      assertEquals(
          i < 8,
          client.receive(
              buffer, (_, _) -> calls.add("success"), (_, _, why) -> calls.add(why.reason())));
    }
    client.onDisconnect(_ -> calls.add("end"));
    ends.accepted().close();
    result(client.whenDisconnected());
    assertEquals(Collections.nCopies(8, Reason.CLOSED), calls.subList(0, 8));
    assertEquals(List.of("end"), calls.subList(8, calls.size()));
    assertThrows(RdmaException.class, () -> client.send(buffer));
  }

  @Test
  void aBadLocationFailsWithItsCause() throws Exception {
    Peer client = ends.connect();
    RdmaException failure =
        assertThrows(
            RdmaException.class,
            () -> client.read(ends.calling.allocate(8), new RemoteBuffer(0, 1, 8)));
    assertEquals(Optional.of(Status.REMOTE_ACCESS_ERROR), failure.status());
  }

  @Test
  void aBlockingCallTimesOutAndCanBeInterrupted() throws Exception {
    Buffer buffer = ends.calling.allocate(1);
    assertEquals(
        Reason.TIMED_OUT,
        assertThrows(
                RdmaException.class, () -> ends.connect().receive(buffer, Duration.ofMillis(20)))
            .reason());
    Peer client = ends.connect();
    FutureTask<Buffer> waiting = new FutureTask<>(() -> client.receive(buffer));
    Thread thread = Thread.startVirtualThread(waiting);
    until(() -> thread.getState() == Thread.State.TIMED_WAITING);
    thread.interrupt();
    assertInstanceOf(
        InterruptedException.class,
        assertThrows(ExecutionException.class, () -> result(waiting)).getCause());
  }

  @Test
  void sharedReceivesServeManyClients() throws Exception {
    Set<String> heard = ConcurrentHashMap.newKeySet();
    SharedReceives shared =
        ends.serving.newSharedReceives(2, 16, (_, message) -> heard.add(message.text()));
    ends.prepare = client -> client.receiveFrom(shared);
    Buffer buffer = ends.calling.allocate(16);
    for (int i = 0; i < 20; i++) {
      Peer client = ends.connect();
      client.send(buffer.set("a" + i));
      client.send(buffer.set("b" + i));
    }
    until(() -> heard.size() == 40);
  }

  @Test
  void sharedReceivesComeBackInRunsAndEachMessageFindsItsOwnBuffer() throws Exception {
    List<String> heard = new CopyOnWriteArrayList<>();
    SharedReceives shared =
        ends.serving.newSharedReceives(37, 100, (_, message) -> heard.add(message.text()));
    ends.prepare = client -> client.receiveFrom(shared);
    Peer client = ends.connect();
    List<String> texts = IntStream.range(0, 203).mapToObj(i -> "message " + i).toList();
    List<Buffer> buffers = Stream.generate(() -> ends.calling.allocate(16)).limit(7).toList();
    for (int first = 0; first < texts.size(); first += buffers.size()) {
      int from = first;
      IntStream.range(0, buffers.size())
          .mapToObj(i -> client.sendAsync(buffers.get(i).set(texts.get(from + i))))
          .toList()
          .forEach(CompletableFuture::join);
    }
    until(() -> heard.size() == texts.size());
    assertEquals(texts, heard);
  }

  @Test
  void onWorkersCallbacksKeepTheirOrderAndOneThatThrowsHarmsNothing() throws Exception {
    try (ExecutorService pool = Executors.newFixedThreadPool(4);
        Ends pooled = new Ends(device, TransportOptions.defaults().workers(pool))) {
      List<String> heard = new CopyOnWriteArrayList<>();
      Peer client = pooled.connect();
      Peer server = pooled.accepted();
      for (int i = 0; i < 50; i++) {
        assertTrue(
            server.receive(
                pooled.serving.allocate(8),
                (_, message) -> {
                  LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(200_000));
                  heard.add(message.text());
                  if (heard.size() == 1) {
                    throw new IllegalStateException("thrown by a test");
                  }
                },
                OnError.ignore()));
        assertTrue(
            client.send(
                pooled.calling.allocate(8).set("" + i), OnSuccess.ignore(), OnError.ignore()));
      }
      until(() -> heard.size() == 50);
      assertEquals(IntStream.range(0, 50).mapToObj(Integer::toString).toList(), heard);
      assertEquals(1, server.statistics().callbacksThatThrew());
    }
  }

  /** The receiver leaves the moment that it has the last message. */
  @Test
  void everyOperationHasOneCallbackBeforeTheDisconnectCallback() throws Exception {
    try (Ends racing =
        new Ends(
            device, TransportOptions.defaults().sendDepth(2).receiveDepth(2).spin(Duration.ZERO))) {
      Buffer inbox = racing.serving.allocate(8);
      Buffer outbox = racing.calling.allocate(8);
      racing.prepare =
          client -> assertTrue(client.receive(inbox, (peer, _) -> peer.close(), OnError.ignore()));
      for (int round = 0; round < 10_000; round++) {
        List<String> calls = new CopyOnWriteArrayList<>();
        Peer client = racing.calling.newPeer();
        assertTrue(
            client.receive(
                outbox, (_, _) -> calls.add("received "), (_, _, _) -> calls.add("flushed ")));
        client.onDisconnect(_ -> calls.add("end"));
        client.connect(racing.server.address());
        assertTrue(
            client.send(outbox, (_, _) -> calls.add("sent "), (_, _, _) -> calls.add("unsent ")));
        result(client.whenDisconnected());
        assertEquals("sent flushed end", String.join("", calls), "in round " + round);
      }
    }
  }

  @Test
  void theCallbackFormAllocatesNothing() throws Exception {
    Semaphore done = new Semaphore(0);
    AtomicInteger left = new AtomicInteger();
    final class Echo implements OnSuccess<Buffer> {
      @Override
      public void succeeded(Peer peer, Buffer buffer) {
        assertTrue(peer.receive(buffer, this, OnError.ignore()));
        if (left.decrementAndGet() == 0) {
          done.release();
        } else {
          assertTrue(peer.send(buffer.length(0), OnSuccess.ignore(), OnError.ignore()));
        }
      }
    }
    Peer client = ends.connect();
    Buffer buffer = ends.calling.allocate(1);
    assertTrue(client.receive(buffer, new Echo(), OnError.ignore()));
    assertTrue(ends.accepted().receive(ends.serving.allocate(1), new Echo(), OnError.ignore()));
    Garbage.assertNone(
        10_000,
        () -> {
          left.set(10_000);
          assertTrue(client.send(buffer, OnSuccess.ignore(), OnError.ignore()));
          done.acquire();
        });
  }
}
