package dev.verbena.testkit.conformance;

import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import dev.verbena.core.Limit;
import dev.verbena.core.ReceiveQueue;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.SharedReceiveQueue;
import dev.verbena.core.Status;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Consumer;

/** Bursts of sends, and bursts of receives into one buffer. */
abstract class BurstTests extends Topic {
  private static final int DEPTH = 5;
  private static final Tuning SHALLOW =
      (_, options) -> options.sendDepth(DEPTH).receiveDepth(DEPTH);

  @Check
  void eachMessageLandsInItsStrideAndTheBurstCompletesOnce() throws Exception {
    Connection connection = connect();
    int count = 6;
    long bytes = 0;
    for (int length : new int[] {0, 1, 8, 9, 1024, 1025, 5000}) {
      int sourceStride = length + 3;
      int stride = length + 7;
      RemoteRegion inbox = far.allocate(5 + (long) count * stride);
      far.run(
          end ->
              assertEquals(
                  count,
                  end.connection()
                      .receiveWork(100)
                      .data(end.region(inbox), 5, length + 2)
                      .postBurst(count, stride)));
      Region source = near.filled(2 + (long) count * sourceStride, length);
      assertEquals(count, near.work(10).data(source, 2, length).sendBurst(count, sourceStride));
      near.expect(10 + count - 1, SEND, length);
      far.run(
          end -> {
            MemorySegment sent = Bytes.pattern(length, 2 + (long) count * sourceStride);
            MemorySegment expected = MemorySegment.ofArray(new byte[(int) inbox.size()]);
            for (long i = 0; i < count; i++) {
              end.expect(100 + i, RECEIVE, length);
              MemorySegment.copy(sent, 2 + i * sourceStride, expected, 5 + i * stride, length);
            }
            Bytes.assertBytes(expected, end.memory(inbox));
          });
      bytes += (long) count * length;
    }
    near.assertQuiet();
    assertEquals(7L * count, connection.count(Counter.SENDS));
    assertEquals(bytes, connection.count(Counter.BYTES_SENT));
  }

  @Check
  void burstsAndSinglePostsMixInOrder() throws Exception {
    Connection connection = connect();
    assumeTrue(connection.options().maxInline() >= 8, "The device has no inline data");
    RemoteRegion inbox = far.allocate(64);
    far.run(
        end -> {
          Region region = end.region(inbox);
          assertTrue(end.connection().receiveWork(0).data(region, 0, 8).batched().post());
          assertEquals(
              4, end.connection().receiveWork(1).data(region, 8, 8).batched().postBurst(4, 8));
          assertTrue(end.connection().receive(5, region, 40, 8));
          assertEquals(2, end.connection().receiveWork(6).postBurst(2, 0));
        });
    MemorySegment numbers = MemorySegment.ofArray(new long[] {1, 2, 3, 4, 5, 6});
    assertTrue(near.work(0).inline(numbers, 0, 8).unsignalled().batched().send());
    assertEquals(2, near.work(1).inline(numbers, 8, 8).unsignalled().batched().sendBurst(2, 8));
    assertEquals(3, near.work(3).inline(numbers, 24, 8).batched().sendBurst(3, 8));
    numbers.fill((byte) 0);
    assertEquals(2, near.work(6).batched().sendBurst(2, 0));
    connection.submit();
    near.expect(5, SEND, 8);
    near.expect(7, SEND, 0);
    far.run(
        end -> {
          for (long id = 0; id < 8; id++) {
            end.expect(id, RECEIVE, id < 6 ? 8 : 0);
            assertEquals(id < 6 ? id + 1 : 0, end.memory(inbox).getAtIndex(JAVA_LONG, id));
          }
        });
  }

  @Check
  void aFullSendQueueCutsABurstShortAndTheLastPostedCompletes() throws Exception {
    Connection connection = connect(SHALLOW, Tuning.NONE);
    RemoteRegion inbox = postStrides(DEPTH + 2);
    Region numbers = Traffic.numbers(near, 9);
    assertTrue(near.work(0).data(numbers, 0, 8).send());
    assertEquals(DEPTH - 1, near.work(1).data(numbers, 8, 8).batched().sendBurst(8, 8));
    assertEquals(0, near.work(99).data(numbers, 0, 8).sendBurst(2, 8));
    assertEquals(2, connection.count(Counter.SEND_QUEUE_FULL));
    near.expect(0, SEND, 8);
    near.expect(DEPTH - 1, SEND, 8);
    assertEquals(2, near.work(DEPTH).data(numbers, 8 * DEPTH, 8).sendBurst(2, 8));
    near.expect(DEPTH + 1, SEND, 8);
    far.run(end -> expectNumbers(end, inbox, 0, DEPTH + 2));
    assertEquals(DEPTH + 2, connection.count(Counter.SENDS));
  }

  @Check
  void aFullReceiveQueueCutsABurstShortAndEachStrideIsFlushed() throws Exception {
    Connection connection = connect(SHALLOW);
    Region buffer = near.allocate(64);
    assertTrue(connection.receive(0, buffer));
    assertEquals(DEPTH - 1, connection.receiveWork(1).data(buffer, 0, 8).postBurst(8, 8));
    assertEquals(0, connection.receiveWork(99).data(buffer, 0, 8).postBurst(2, 8));
    assertFalse(connection.receive(99, buffer));
    connection.disconnect();
    assertFlushed(near.awaitEnd(), 0, 1, 2, 3, 4);
  }

  @Check
  void burstsPostedAfterTheEndAreFlushedOneByOne() throws Exception {
    Connection connection = connect();
    Region buffer = near.allocate(64);
    connection.disconnect();
    assertFlushed(near.awaitEnd());
    assertEquals(3, near.work(1).data(buffer, 0, 8).sendBurst(3, 8));
    assertFlushed(List.of(near.next(), near.next(), near.next()), 1, 2, 3);
    assertEquals(2, connection.receiveWork(7).data(buffer, 0, 8).postBurst(2, 8));
    assertFlushed(List.of(near.next(), near.next()), 7, 8);
  }

  @Check
  void aBurstFromAClosedRegionFailsAtItsFirstMessage() throws Exception {
    connect();
    postStrides(3);
    Region source = near.allocate(24);
    source.close();
    assertEquals(3, near.work(1).data(source, 0, 8).sendBurst(3, 8));
    near.next().assertStatus(1, Status.LOCAL_PROTECTION_ERROR);
    assertFlushed(List.of(near.next(), near.next()), 2, 3);
  }

  @Check
  void aMessageLongerThanItsStrideFailsAndLeavesTheNextStrideAlone() throws Exception {
    connect();
    RemoteRegion inbox = postStrides(3);
    assertEquals(2, near.work(0).data(near.filled(32, 1), 0, 16).sendBurst(2, 16));
    far.run(
        end -> {
          end.next().assertStatus(0, Status.LOCAL_LENGTH_ERROR);
          assertFlushed(end.awaitEnd(), 1, 2);
          Bytes.assertZero(end.memory(inbox).asSlice(8));
        });
  }

  @Check
  void aBadBurstThrowsAndPostsNothing() throws Exception {
    int pieces = upTo(2, Limit.PIECES);
    Connection connection = connect((_, options) -> options.maxPieces(pieces));
    Region buffer = near.allocate(64);
    for (long stride : new long[] {9, Long.MAX_VALUE, 1L << 62}) {
      assertMentions(
          "stride of " + stride,
          assertThrows(
              IndexOutOfBoundsException.class,
              () -> near.work(0).data(buffer, 24, 8).sendBurst(5, stride)));
      assertThrows(
          IndexOutOfBoundsException.class,
          () -> connection.receiveWork(0).data(buffer, 24, 8).postBurst(5, stride));
    }
    assertThrows(
        IndexOutOfBoundsException.class,
        () -> near.work(0).inline(buffer.memory(), 60, 0).sendBurst(2, 5));
    assertThrows(
        IllegalArgumentException.class, () -> near.work(0).data(buffer, 8, 8).sendBurst(2, -8));
    assertThrows(IllegalArgumentException.class, () -> connection.receiveWork(0).postBurst(-1, 0));
    assertThrows(
        IllegalArgumentException.class,
        () -> near.work(0).data(buffer, 0, 1).data(buffer, 1, 1).sendBurst(2, 8));
    assertEquals(0, near.work(0).data(buffer).sendBurst(0, 64));
    assertEquals(0, connection.receiveWork(0).data(buffer, 0, 64).postBurst(0, 64));
    assertEquals(0, connection.count(Counter.SENDS));
    connection.disconnect();
    assertFlushed(near.awaitEnd());
  }

  @Check
  void aSharedQueueTakesABurstUpToItsDepth() throws Exception {
    need(Capability.SHARED_RECEIVE_QUEUES);
    RemoteRegion inbox = far.allocate(8 * 9);
    far.run(
        end -> {
          ReceiveQueue queue = end.keep(end.device().domain().newSharedReceiveQueue(DEPTH, 1));
          assertEquals(DEPTH, queue.receiveWork(0).data(end.region(inbox), 0, 8).postBurst(9, 8));
        });
    connect(
        Tuning.NONE, (end, options) -> options.sharedReceives(end.kept(SharedReceiveQueue.class)));
    assertEquals(DEPTH, near.work(0).data(Traffic.numbers(near, DEPTH), 0, 8).sendBurst(DEPTH, 8));
    far.run(end -> expectNumbers(end, inbox, 0, DEPTH));
  }

  /** The sizes make bursts wrap round a device's ring at many places, and overfill it. */
  @Check
  void longBurstsOfManySizesLoseNothing() throws Exception {
    int count = upTo(150, Limit.QUEUE_DEPTH);
    connect((_, options) -> options.sendDepth(count).receiveDepth(count));
    Region source = near.allocate(1024L * count);
    RemoteRegion inbox = far.allocate(source.size());
    for (int round = 0; round < scaled(20, 3); round++) {
      int length = 1024 - 53 * (round % 20);
      far.run(
          end ->
              assertEquals(
                  count,
                  end.connection()
                      .receiveWork(0)
                      .data(end.region(inbox), 0, length)
                      .postBurst(count, length)));
      Bytes.fill(source.memory().asSlice(0, (long) count * length), length);
      assertEquals(count, near.work(0).data(source, 0, length).sendBurst(count, length));
      near.expect(count - 1, SEND, length);
      far.run(
          end -> {
            for (int id = 0; id < count; id++) {
              end.expect(id, RECEIVE, length);
            }
            Bytes.assertPattern(length, end.memory(inbox).asSlice(0, (long) count * length));
          });
    }
  }

  @Check
  void aBurstWaitsPartOfTheWayForMoreReceives() throws Exception {
    need(Capability.RECEIVER_NOT_READY_RETRY);
    connect();
    RemoteRegion inbox = far.allocate(8 * 8);
    far.run(end -> postStrides(end, inbox, 0, 3));
    assertEquals(8, near.work(0).data(Traffic.numbers(near, 8), 0, 8).sendBurst(8, 8));
    far.run(
        end -> {
          expectNumbers(end, inbox, 0, 3);
          postStrides(end, inbox, 3, 8);
          expectNumbers(end, inbox, 3, 8);
        });
    near.expect(7, SEND, 8);
  }

  @Check
  @SuppressWarnings("ThreadPriorityCheck") // Yielding only spares a busy machine.
  void warmedUpBurstsAllocateNothing() throws Exception {
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    assumeTrue(threads.isThreadAllocatedMemoryEnabled(), "The JVM does not count allocations");
    int count = 8;
    Connection connection = connect();
    RemoteRegion inbox = postStrides(count);
    Pending<?> echo = far.start(end -> echoBursts(end, inbox, count));
    Region buffer = near.allocate(16L * count);
    Consumer<Completion> check = Completion::check;
    long deadline = System.nanoTime() + 2 * near.patience().toNanos();
    long allocated;
    // Until the compiler has done its work, the JDK's own code allocates. One clean stretch counts.
    do {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int round = scaled(200, 20); round > 0; round--) {
        int posted = connection.receiveWork(0).data(buffer, 8L * count, 8).postBurst(count, 8);
        posted += connection.work(0).data(buffer, 0, 8).sendBurst(count, 8);
        assertTrue(posted == 2 * count);
        for (int left = count + 1; left > 0; left -= connection.completions().poll(check)) {
          assertTrue(System.nanoTime() - deadline < 0, "No stretch was free of allocation");
          Thread.yield();
        }
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    } while (allocated > 0);
    connection.disconnect();
    echo.join();
  }

  private static void echoBursts(End end, RemoteRegion inbox, int count) throws Exception {
    Region answer = end.allocate(8);
    for (Done done = end.next(); done.status() == Status.SUCCESS; done = end.next()) {
      if (done.isReceive() && done.id() == count - 1) {
        postStrides(end, inbox, 0, count);
        assertEquals(count, end.work(0).data(answer).sendBurst(count, 0));
      }
    }
  }

  /** Gives the far end a buffer of strides of 8 bytes, with ids from 0. */
  private RemoteRegion postStrides(int count) throws Exception {
    RemoteRegion inbox = far.allocate(8L * count);
    far.run(end -> postStrides(end, inbox, 0, count));
    return inbox;
  }

  private static void postStrides(End end, RemoteRegion inbox, int from, int to) {
    assertEquals(
        to - from,
        end.connection()
            .receiveWork(from)
            .data(end.region(inbox), 8L * from, 8)
            .postBurst(to - from, 8));
  }

  private static void expectNumbers(End end, RemoteRegion inbox, int from, int to)
      throws InterruptedException {
    for (long id = from; id < to; id++) {
      end.expect(id, RECEIVE, 8);
      assertEquals(id, end.memory(inbox).getAtIndex(JAVA_LONG, id));
    }
  }
}
