package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_ATOMIC;
import static dev.verbena.core.Operation.COMPARE_AND_SWAP;
import static dev.verbena.core.Operation.FETCH_AND_ADD;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;

/** Compare-and-swap and fetch-and-add. */
abstract class AtomicTests extends Topic {
  private static final long WORD = 0x0102_0304_0506_0708L;

  @BeforeEach
  void needAtomics() throws Exception {
    need(Capability.ATOMICS);
  }

  @Check
  void fetchAndAddReturnsWhatItFoundAndWraps() throws Exception {
    connect();
    Region found = near.allocate(24);
    for (Memory memory : Memory.values()) {
      RemoteRegion words = far.ask(end -> memory.make(end, 24, REMOTE_ATOMIC).remote());
      long total = 0;
      for (long addend : new long[] {WORD, -1, Long.MAX_VALUE, 0}) {
        assertTrue(near.work(1).data(found, 8, 8).fetchAndAdd(words, 8, addend));
        near.expect(1, FETCH_AND_ADD, 8);
        assertArrayEquals(new long[] {0, total, 0}, found.memory().toArray(JAVA_LONG));
        total += addend;
      }
      assertArrayEquals(
          new long[] {0, total, 0}, far.ask(end -> end.memory(words).toArray(JAVA_LONG)));
    }
  }

  @Check
  void compareAndSwapStoresOnlyOnAMatch() throws Exception {
    connect();
    for (Memory memory : Memory.values()) {
      RemoteRegion word = far.ask(end -> memory.make(end, 8, REMOTE_ATOMIC).remote());
      Region found = memory.filled(near, 24, 1);
      assertTrue(near.work(1).data(found, 0, 8).compareAndSwap(word, 0, 0, WORD));
      assertTrue(near.work(2).data(found, 8, 8).compareAndSwap(word, 0, WORD ^ Long.MIN_VALUE, 5));
      assertTrue(near.work(3).data(found, 16, 8).compareAndSwap(word, 0, WORD, -2));
      for (int id = 1; id <= 3; id++) {
        near.expect(id, COMPARE_AND_SWAP, 8);
      }
      assertArrayEquals(new long[] {0, WORD, WORD}, found.memory().toArray(JAVA_LONG));
      assertArrayEquals(new long[] {-2}, far.ask(end -> end.memory(word).toArray(JAVA_LONG)));
    }
  }

  @Check
  void additionsFromSeveralConnectionsEachFindADifferentValue() throws Exception {
    int each = scaled(2000, 50);
    for (Memory memory : List.of(Memory.ALLOCATED, Memory.SHARED_ARENA)) {
      RemoteRegion word = far.ask(end -> memory.make(end, 8, REMOTE_ATOMIC).remote());
      List<Pending<long[]>> adders = new ArrayList<>();
      for (Connection connection : List.of(connect(), connect(), connect())) {
        Region found = near.allocate(8L * each);
        adders.add(
            near.beside(
                () -> {
                  Traffic.pump(
                      near,
                      connection,
                      each,
                      i -> connection.work(i).data(found, 8 * i, 8).fetchAndAdd(word, 0, 1));
                  return found.memory().toArray(JAVA_LONG);
                }));
      }
      Set<Long> values = new HashSet<>();
      for (Pending<long[]> adder : adders) {
        Arrays.stream(adder.join()).forEach(values::add);
      }
      assertEquals(3 * each, values.size());
      assertArrayEquals(
          new long[] {3L * each}, far.ask(end -> end.memory(word).toArray(JAVA_LONG)));
    }
  }
}
