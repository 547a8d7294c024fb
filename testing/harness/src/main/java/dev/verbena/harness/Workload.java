package dev.verbena.harness;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Domain;
import dev.verbena.core.Operation;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Work;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.random.RandomGenerator;

/**
 * Random requests from one end of a connection to the other, checked against a model of memory:
 * each completes once and in order, and the bytes are right. The caller moves the packets.
 */
public final class Workload {
  private static final int DEPTH = 8;

  private static final int LARGEST = 6000;
  private static final int TARGET_BYTES = 4 * LARGEST;

  /** The memory of one direction, which many workloads can use in turn. */
  public static final class Memory {
    private final Region local;
    private final Region inbox;
    private final Region target;

    public Memory(Domain domain) {
      local = domain.allocate((long) DEPTH * LARGEST);
      inbox = domain.allocate((long) DEPTH * LARGEST);
      target =
          domain.allocate(
              TARGET_BYTES, Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC);
    }
  }

  /** A completion to come, and the bytes that must then be in its buffer. */
  private record Due(
      long id, Operation operation, ByteBuffer bytes, int at, OptionalInt immediate) {}

  private final RandomGenerator random;
  private final Connection from;
  private final Connection to;
  private final Memory memory;
  private final int largest;
  private final byte[] model = new byte[TARGET_BYTES];
  private final Queue<Due> requests = new ArrayDeque<>();
  private final Queue<Due> arrivals = new ArrayDeque<>();
  private int left;
  private long posted;
  private long messages;
  private long receivesPosted;
  private long received;

  /** Takes connections that were made with {@link #options}. */
  public Workload(
      RandomGenerator random, Connection from, Connection to, Memory memory, int count) {
    this.random = random;
    this.from = from;
    this.to = to;
    this.memory = memory;
    left = count;
    largest = random.nextInt(4) == 0 ? 300 : LARGEST;
    memory.target.memory().fill((byte) 0);
  }

  public boolean isDone() {
    return left == 0 && requests.isEmpty() && arrivals.isEmpty();
  }

  /** Checks what has completed, and perhaps posts more. Receives are often late. */
  public void step() {
    from.sendCompletions().poll(done -> verify(requests.remove(), done, memory.local));
    received += to.receiveCompletions().poll(done -> verify(arrivals.remove(), done, memory.inbox));
    while (left > 0 && requests.size() < DEPTH && random.nextInt(3) > 0) {
      post();
    }
    while (receivesPosted - received < DEPTH && random.nextInt(4) == 0) {
      expect(to.receive(receivesPosted, memory.inbox, slot(receivesPosted++), LARGEST), "room");
    }
  }

  /** Checks the target's memory, once all is done. */
  public void verifyMemory() {
    expect(
        memory.target.memory().mismatch(MemorySegment.ofArray(model)) < 0,
        "the model's bytes in the target");
  }

  private void post() {
    left--;
    long id = posted++;
    int kind = random.nextInt(7);
    int length =
        kind > 4
            ? Long.BYTES
            : random.nextInt(5) == 0 ? 256 * random.nextInt(2) : random.nextInt(largest);
    int at = random.nextInt(TARGET_BYTES - length) & (kind > 4 ? -Long.BYTES : -1);
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    MemorySegment.copy(bytes, 0, memory.local.memory(), JAVA_BYTE, slot(id), length);
    Work work = from.work(id).data(memory.local, slot(id), length);
    if (requests.stream()
        .anyMatch(
            due ->
                due.operation == Operation.READ
                    && due.at < at + length
                    && at < due.at + due.bytes.limit())) {
      work.fenced();
    }
    RemoteRegion target = memory.target.remote();
    OptionalInt immediate = kind % 2 == 1 ? OptionalInt.of(random.nextInt()) : OptionalInt.empty();
    Operation operation;
    if (kind < 2) {
      operation = Operation.SEND;
      arrivals.add(new Due(messages++, Operation.RECEIVE, ByteBuffer.wrap(bytes), 0, immediate));
      expect(
          immediate.isPresent() ? work.sendWithImmediate(immediate.getAsInt()) : work.send(),
          "room");
    } else if (kind < 4) {
      operation = Operation.WRITE;
      System.arraycopy(bytes, 0, model, at, length);
      if (immediate.isPresent()) {
        arrivals.add(
            new Due(messages++, Operation.RECEIVE_WRITE, ByteBuffer.allocate(0), 0, immediate));
      }
      expect(
          immediate.isPresent()
              ? work.writeWithImmediate(target, at, immediate.getAsInt())
              : work.write(target, at),
          "room");
    } else {
      System.arraycopy(model, at, bytes, 0, length);
      operation =
          kind == 4
              ? Operation.READ
              : kind == 5 ? Operation.FETCH_AND_ADD : Operation.COMPARE_AND_SWAP;
      expect(kind == 4 ? work.read(target, at) : atomic(work, operation, at), "room");
    }
    requests.add(new Due(id, operation, ByteBuffer.wrap(bytes), at, OptionalInt.empty()));
  }

  private boolean atomic(Work work, Operation operation, int at) {
    ByteBuffer words = ByteBuffer.wrap(model).order(ByteOrder.nativeOrder());
    long old = words.getLong(at);
    long operand = random.nextLong();
    if (operation == Operation.FETCH_AND_ADD) {
      words.putLong(at, old + operand);
      return work.fetchAndAdd(memory.target.remote(), at, operand);
    }
    long expected = old + random.nextInt(2);
    words.putLong(at, expected == old ? operand : old);
    return work.compareAndSwap(memory.target.remote(), at, expected, operand);
  }

  private static void verify(Due due, Completion done, Region buffers) {
    done.check();
    expect(done.id() == due.id && done.operation() == due.operation, due + " next");
    expect(
        due.operation != Operation.RECEIVE || done.length() == due.bytes.limit(),
        "the length of " + due);
    expect(
        due.immediate.equals(
            done.hasImmediate() ? OptionalInt.of(done.immediate()) : OptionalInt.empty()),
        "the immediate data of " + due);
    expect(
        buffers.memory().asSlice(slot(due.id), due.bytes.limit()).asByteBuffer().equals(due.bytes),
        "the bytes of " + due);
  }

  /** Returns options for a connection that this can run on. */
  public static ConnectionOptions options(CompletionQueue receives) {
    return ConnectionOptions.defaults()
        .sendDepth(DEPTH)
        .receiveDepth(DEPTH)
        .receiveCompletions(receives)
        .peerTimeout(Duration.ofMinutes(1));
  }

  private static long slot(long id) {
    return id % DEPTH * LARGEST;
  }

  private static void expect(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError("Expected " + what);
    }
  }
}
