package dev.verbena.core.spi;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import dev.verbena.core.Operation;
import dev.verbena.core.QueuePair;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Completions on their way from a device to a handler, and the flyweight that shows the current
 * one. It belongs to the polling thread.
 */
public final class CompletionBatch implements Completion {
  /** The most completions that one poll hands over. */
  public static final int CAPACITY = 64;

  private static final int FIRST_LENGTH = 4;
  private static final Operation[] OPERATIONS = Operation.values();
  private static final Status[] STATUSES = Status.values();

  private AbstractQueuePair[] owners = new AbstractQueuePair[FIRST_LENGTH];
  // For each completion: its id, its length, and a word of operation, status, flags and tag.
  private long[] words = new long[3 * FIRST_LENGTH];
  private int size;
  private int next;
  private int current;

  /** Returns the {@code length} to add for a received datagram, which also tells its source. */
  public static long datagramLength(int length, int sourceQueuePair) {
    return (long) sourceQueuePair << 32 | length;
  }

  /** Returns how many more fit. */
  public int room() {
    return CAPACITY - size;
  }

  /**
   * Adds a completion.
   *
   * @param flags {@link SendRequest#IMMEDIATE} or {@link SendRequest#INVALIDATE} to say what a
   *     received {@code tag} is, else 0
   */
  public void add(
      AbstractQueuePair owner,
      long id,
      Operation operation,
      Status status,
      long length,
      int flags,
      int tag) {
    int index = size++;
    if (index == owners.length) {
      owners = Arrays.copyOf(owners, CAPACITY);
      words = Arrays.copyOf(words, 3 * CAPACITY);
    }
    if (owners[index] != owner) {
      owners[index] = owner;
    }
    words[3 * index] = id;
    if (status == Status.SUCCESS) {
      words[3 * index + 1] = length;
      words[3 * index + 2] = (long) tag << 32 | (flags & 0xff) << 16 | operation.ordinal();
    } else {
      words[3 * index + 1] = 0;
      words[3 * index + 2] = (long) status.ordinal() << 8 | operation.ordinal();
    }
  }

  boolean isEmpty() {
    return next == size;
  }

  void clear() {
    size = 0;
    next = 0;
  }

  int dispatch(int max, Consumer<? super Completion> handler) {
    int handed = 0;
    while (handed < max && next < size) {
      current = next++;
      handed++;
      count();
      handler.accept(this);
    }
    return handed;
  }

  private void count() {
    if (!succeeded()) {
      Counter counter = status() == Status.FLUSHED ? Counter.FLUSHES : Counter.FAILURES;
      owners[current].counters().add(counter, 1);
    } else if ((summary() & 0xff) >= Operation.RECEIVE.ordinal()) {
      Counters counters = owners[current].counters();
      counters.add(Counter.RECEIVES, 1);
      counters.add(Counter.BYTES_RECEIVED, length());
    }
  }

  private long summary() {
    return words[3 * current + 2];
  }

  private boolean has(int flag) {
    return (summary() >>> 16 & flag) != 0;
  }

  @Override
  public long id() {
    return words[3 * current];
  }

  @Override
  public QueuePair queuePair() {
    return owners[current];
  }

  @Override
  public Connection connection() {
    if (owners[current] instanceof AbstractConnection connection) {
      return connection;
    }
    throw new IllegalStateException(
        "This completion is of a datagram endpoint, not of a connection: use queuePair()");
  }

  @Override
  public Operation operation() {
    return OPERATIONS[(int) summary() & 0xff];
  }

  @Override
  public Status status() {
    return STATUSES[(int) summary() >>> 8 & 0xff];
  }

  @Override
  public boolean succeeded() {
    return (summary() & 0xff00) == 0;
  }

  @Override
  public long length() {
    return words[3 * current + 1] & 0xffff_ffffL;
  }

  @Override
  public int sourceQueuePair() {
    return (int) (words[3 * current + 1] >>> 32);
  }

  @Override
  public boolean hasImmediate() {
    return has(SendRequest.IMMEDIATE);
  }

  @Override
  public int immediate() {
    return hasImmediate() ? (int) (summary() >>> 32) : 0;
  }

  @Override
  public boolean hasInvalidatedKey() {
    return has(SendRequest.INVALIDATE);
  }

  @Override
  public int invalidatedKey() {
    return hasInvalidatedKey() ? (int) (summary() >>> 32) : 0;
  }

  @Override
  public Optional<RdmaException> failure() {
    if (succeeded()) {
      return Optional.empty();
    }
    AbstractQueuePair owner = owners[current];
    RdmaException failure = Failures.requestFailedOn(owner.place(), operation(), id(), status());
    RdmaException cause = owner.failure().orElse(null);
    if (cause == null || status() != Status.FLUSHED) {
      return Optional.of(failure);
    }
    // A flush is only the symptom: say what ended the connection.
    failure =
        RdmaException.requestFailed(
            Status.FLUSHED, failure.problem() + ". " + cause.problem(), cause.remedy());
    failure.initCause(cause);
    return Optional.of(failure);
  }

  @Override
  public String toString() {
    return "%s id=%d %s length=%d".formatted(operation(), id(), status(), length());
  }
}
