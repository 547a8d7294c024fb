package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_ATOMIC;
import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Operation.COMPARE_AND_SWAP;
import static dev.verbena.core.Operation.FETCH_AND_ADD;
import static dev.verbena.core.Operation.READ;
import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.RECEIVE_WRITE;
import static dev.verbena.core.Operation.SEND;
import static dev.verbena.core.Operation.WRITE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.Operation;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Work;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Posts rounds of random requests with random flags, and checks them against a model that runs each
 * to its end before the next. The two must agree wherever a request that could overtake an earlier
 * read or atomic is fenced.
 */
final class RandomMix {
  private static final int REQUESTS = 40;
  private static final int SLOT = 1 << 15;
  private static final int TARGET = 4 * SLOT;

  private record Signal(long id, Operation operation, long length) {}

  private record Arrival(Operation operation, long length, @Nullable Integer immediate)
      implements Serializable {}

  private final End near;
  private final FarEnd far;
  private final SplittableRandom random;
  private final boolean atomics;
  private final boolean immediates;
  // Each request of a round has its own slot of local memory, and each receive one of the inbox.
  private final Region local;
  private final RemoteRegion target;
  private final RemoteRegion inbox;
  private final MemorySegment localModel = MemorySegment.ofArray(new long[REQUESTS * SLOT / 8]);
  private final MemorySegment targetModel = MemorySegment.ofArray(new long[TARGET / 8]);
  private final MemorySegment inboxModel = MemorySegment.ofArray(new long[REQUESTS * SLOT / 8]);
  private final BitSet beingRead = new BitSet();
  private final List<Signal> signals = new ArrayList<>();
  private final List<Arrival> arrivals = new ArrayList<>();
  private final List<BooleanSupplier> posts = new ArrayList<>();

  RandomMix(Topic test, SplittableRandom random, Memory here, Memory there) throws Exception {
    this.near = test.near;
    this.far = test.far;
    this.random = random;
    atomics = test.has(Capability.ATOMICS);
    immediates = test.has(Capability.IMMEDIATE_DATA);
    Access[] access =
        atomics
            ? new Access[] {REMOTE_READ, REMOTE_WRITE, REMOTE_ATOMIC}
            : new Access[] {REMOTE_READ, REMOTE_WRITE};
    local = here.make(near, localModel.byteSize());
    target = far.ask(end -> there.make(end, TARGET, access).remote());
    inbox = far.ask(end -> there.make(end, (long) REQUESTS * SLOT).remote());
  }

  void round() throws Exception {
    beingRead.clear();
    List.of(signals, arrivals, posts).forEach(List::clear);
    Bytes.fill(localModel, random.nextLong());
    local.memory().copyFrom(localModel);
    for (int id = 0; id < REQUESTS; id++) {
      plan(id, id == REQUESTS - 1 ? READ : pickOperation());
    }
    RemoteRegion inbox = this.inbox;
    RemoteRegion target = this.target;
    List<Arrival> expected = List.copyOf(arrivals);
    far.run(
        end -> {
          for (long id = 0; id < expected.size(); id++) {
            assertTrue(end.connection().receive(id, end.region(inbox), id * SLOT, SLOT));
          }
        });
    posts.forEach(post -> assertTrue(post.getAsBoolean()));
    for (Signal signal : signals) {
      near.expect(signal.id(), signal.operation(), signal.length());
    }
    Bytes.assertBytes(localModel, local.memory());
    List<Long> sums =
        far.ask(
            end -> {
              for (int id = 0; id < expected.size(); id++) {
                Arrival arrival = expected.get(id);
                assertEquals(
                    Optional.ofNullable(arrival.immediate()),
                    end.expect(id, arrival.operation(), arrival.length()).immediate());
              }
              return List.of(checksum(end.memory(target)), checksum(end.memory(inbox)));
            });
    assertEquals(
        List.of(checksum(targetModel), checksum(inboxModel)),
        sums,
        "the checksums of the target and of the inbox");
  }

  private Operation pickOperation() {
    List<Operation> choices =
        List.of(SEND, WRITE, READ, WRITE, READ, SEND, FETCH_AND_ADD, COMPARE_AND_SWAP);
    return choices.get(random.nextInt(atomics ? 8 : 6));
  }

  private void plan(int id, Operation operation) {
    boolean atomic = operation == FETCH_AND_ADD || operation == COMPARE_AND_SWAP;
    boolean fetches = atomic || operation == READ;
    boolean last = id == REQUESTS - 1;
    // No read is empty. Amid other requests, Soft-iWARP answers one with stale bytes, and Soft-RoCE
    // refuses to repeat the reads before it.
    int length = atomic ? 8 : random.nextInt(fetches ? 1 : 0, 2 << random.nextInt(14));
    long from = (long) id * SLOT + (atomic ? 0 : random.nextInt(64));
    int to = random.nextInt(TARGET - length + 1) & (atomic ? -8 : -1);
    boolean hazard = operation != SEND && !beingRead.get(to, to + length).isEmpty();
    boolean signalled = last || random.nextBoolean();
    boolean fenced = hazard || random.nextInt(10) == 0;
    boolean batched = !last && random.nextBoolean();
    boolean inline =
        !fetches && length <= near.connection().options().maxInline() && random.nextBoolean();
    int pieces = atomic ? 1 : random.nextInt(near.connection().options().maxPieces()) + 1;
    Predicate<Work> finish = apply(operation, localModel.asSlice(from, length), to);
    if (fetches) {
      beingRead.set(to, to + length);
    }
    if (signalled) {
      signals.add(new Signal(id, operation, length));
    }
    posts.add(
        () -> {
          Work work = near.work(id);
          work =
              inline
                  ? work.inline(local.memory(), from, length)
                  : inPieces(work, from, length, pieces);
          work = signalled ? work : work.unsignalled();
          work = fenced ? work.fenced() : work;
          return finish.test(batched ? work.batched() : work);
        });
  }

  /** Runs a request on the model, and returns the call that ends the real one. */
  private Predicate<Work> apply(Operation operation, MemorySegment data, int to) {
    long length = data.byteSize();
    MemorySegment remote = targetModel.asSlice(to, length);
    Integer immediate =
        immediates && random.nextInt(3) == 0 ? Integer.valueOf(random.nextInt()) : null;
    switch (operation) {
      case SEND -> {
        inboxModel.asSlice((long) arrivals.size() * SLOT).copyFrom(data);
        arrivals.add(new Arrival(RECEIVE, length, immediate));
        return work -> immediate == null ? work.send() : work.sendWithImmediate(immediate);
      }
      case WRITE -> {
        remote.copyFrom(data);
        if (immediate == null) {
          return work -> work.write(target, to);
        }
        arrivals.add(new Arrival(RECEIVE_WRITE, length, immediate));
        return work -> work.writeWithImmediate(target, to, immediate);
      }
      case READ -> {
        data.copyFrom(remote);
        return work -> work.read(target, to);
      }
      default -> {
        data.copyFrom(remote);
        long found = remote.get(JAVA_LONG, 0);
        long operand = random.nextLong();
        if (operation == FETCH_AND_ADD) {
          remote.set(JAVA_LONG, 0, found + operand);
          return work -> work.fetchAndAdd(target, to, operand);
        }
        long expected = found + random.nextInt(2);
        remote.set(JAVA_LONG, 0, expected == found ? operand : found);
        return work -> work.compareAndSwap(target, to, expected, operand);
      }
    }
  }

  private Work inPieces(Work work, long from, long length, int pieces) {
    for (int i = 0; i < pieces; i++) {
      long start = length * i / pieces;
      work.data(local, from + start, length * (i + 1) / pieces - start);
    }
    return work;
  }

  private static long checksum(MemorySegment memory) {
    CRC32 crc = new CRC32();
    crc.update(memory.toArray(JAVA_BYTE));
    return crc.getValue();
  }
}
