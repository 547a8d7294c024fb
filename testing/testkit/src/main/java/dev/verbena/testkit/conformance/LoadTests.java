package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_ATOMIC;
import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.Limit;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Work;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Heavy traffic, and several threads. */
abstract class LoadTests extends Topic {
  @Check
  void twoEndsThatFloodEachOtherDoNotDeadlock() throws Exception {
    connect();
    int size = large() / 2;
    for (Memory memory : List.of(Memory.ALLOCATED, Memory.SHARED_ARENA)) {
      FarEnd.Query<RemoteRegion> lend =
          end -> {
            Region region = memory.make(end, 2L * size, REMOTE_READ, REMOTE_WRITE);
            Bytes.fill(region.memory().asSlice(0, size), 1);
            return region.remote();
          };
      RemoteRegion here = lend.ask(near);
      RemoteRegion there = far.ask(lend);
      Pending<?> flood = far.start(end -> flood(end, memory, here));
      flood(near, memory, there);
      flood.join();
      Bytes.assertPattern(2, near.memory(here).asSlice(size));
      far.run(end -> Bytes.assertPattern(2, end.memory(there).asSlice(size)));
    }
  }

  @Check
  void oneThreadPostsWhileAnotherPolls() throws Exception {
    int count = scaled(20_000, 300);
    Connection connection = connect((_, options) -> options.sendDepth(16));
    RemoteRegion target = far.allocate(8L * count, REMOTE_READ, REMOTE_WRITE);
    Region numbers = Traffic.numbers(near, count);
    Region back = near.allocate(8L * count);
    Pending<Boolean> poster =
        near.beside(
            () -> {
              for (long id = 0; id < 2L * count && !Thread.currentThread().isInterrupted(); ) {
                long offset = id / 2 * 8;
                Work work = connection.work(id);
                if (id % 2 == 0
                    ? work.data(numbers, offset, 8).write(target, offset)
                    : work.data(back, offset, 8).read(target, offset)) {
                  id++;
                } else {
                  LockSupport.parkNanos(1000);
                }
              }
              return true;
            });
    long[] next = {0};
    while (next[0] < 2L * count) {
      near.await(
          connection.completions(),
          completion -> {
            completion.check();
            assertEquals(next[0]++, completion.id());
          });
    }
    poster.join();
    Bytes.assertBytes(numbers.memory(), back.memory());
  }

  @Check
  void fourThreadsWorkTheTwoQueuesOfEachEndAtOnce() throws Exception {
    need(Capability.RECEIVER_NOT_READY_RETRY);
    int count = scaled(20_000, 300);
    connect(
        (end, options) ->
            options.sendCompletions(end.device().newCompletionQueue(options.sendDepth())));
    Pending<?> there = far.start(end -> converse(end, count));
    converse(near, count);
    there.join();
  }

  @Check
  void aRandomMixOfRequestsMatchesAModelOfMemory() throws Exception {
    SplittableRandom random = new SplittableRandom(seed());
    int pieces = Math.min(upTo(3, Limit.PIECES), upTo(3, Limit.READ_PIECES));
    connect((_, options) -> options.maxPieces(pieces));
    for (Memory here : List.of(Memory.ALLOCATED, Memory.SHARED_ARENA)) {
      for (Memory there : List.of(Memory.ALLOCATED, Memory.SHARED_ARENA)) {
        RandomMix mix = new RandomMix(this, random, here, there);
        for (int round = scaled(25, 2); round > 0; round--) {
          mix.round();
        }
      }
    }
  }

  @Check
  @SuppressWarnings("ThreadPriorityCheck") // Yielding only spares a busy machine.
  void theWarmedUpDataPathAllocatesNothing() throws Exception {
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    assumeTrue(threads.isThreadAllocatedMemoryEnabled(), "The JVM does not count allocations");
    Connection connection = connect();
    boolean atomics = has(Capability.ATOMICS);
    RemoteRegion target = far.allocate(4096, REMOTE_READ, REMOTE_WRITE);
    RemoteRegion word = atomics ? far.allocate(8, REMOTE_ATOMIC) : target;
    Region buffer = near.allocate(8192);
    MemorySegment inline =
        MemorySegment.ofArray(new byte[Math.min(8, connection.options().maxInline())]);
    Consumer<Completion> check = Completion::check;
    Pending<?> echo = Traffic.echo(far);
    int rounds = scaled(500, 50);
    long deadline = System.nanoTime() + 2 * near.patience().toNanos();
    long allocated;
    // Until the compiler has done its work, the JDK's own code allocates. One clean stretch counts.
    do {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int round = 0; round < rounds; round++) {
        assertTrue(connection.receive(0, buffer, 8, 8));
        assertTrue(
            connection.work(1).data(buffer, 64, 2000).batched().unsignalled().write(target, 0));
        assertTrue(connection.work(2).data(buffer, 4096, 2000).read(target, 2048));
        assertTrue(
            atomics
                ? connection.work(3).data(buffer, 0, 8).fetchAndAdd(word, 0, 1)
                : connection.work(3).data(buffer, 0, 8).read(word, 0));
        assertTrue(connection.work(4).inline(inline, 0, inline.byteSize()).send());
        for (int left = 4;
            left > 0 && System.nanoTime() - deadline < 0;
            left -= connection.completions().poll(check)) {
          Thread.yield();
        }
        if (System.nanoTime() - deadline >= 0) {
          fail(
              "No stretch was free of allocation; the last "
                  + round
                  + " rounds took "
                  + (threads.getCurrentThreadAllocatedBytes() - before)
                  + " bytes");
        }
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    } while (allocated > 0);
    connection.disconnect();
    echo.join();
  }

  /** Reads the first half of the peer's region and writes the second, many times at once. */
  private static void flood(End end, Memory memory, RemoteRegion peer) throws Exception {
    long size = peer.size() / 2;
    Region source = memory.filled(end, size, 2);
    Region sink = memory.make(end, size);
    Traffic.pump(
        end,
        end.connection(),
        16,
        id ->
            id % 2 == 0
                ? end.work(id).data(source).write(peer, size)
                : end.work(id).data(sink).read(peer, 0));
    Bytes.assertPattern(1, sink.memory());
  }

  /** Sends numbers on one thread while it receives the peer's on another. */
  private static void converse(End end, int count) throws Exception {
    Connection connection = end.connection();
    Region numbers = Traffic.numbers(end, count);
    Region inbox = end.allocate(numbers.size());
    Pending<Boolean> sender =
        end.beside(
            () -> {
              Traffic.pump(
                  end,
                  connection,
                  count,
                  id -> connection.work(id).data(numbers, 8 * id, 8).send());
              return true;
            });
    long posted = 0;
    for (int received = 0;
        received < count;
        received += end.await(connection.receiveCompletions(), Completion::check)) {
      while (posted < count && connection.receive(posted, inbox, 8 * posted, 8)) {
        posted++;
      }
    }
    sender.join();
    Bytes.assertBytes(numbers.memory(), inbox.memory());
  }
}
