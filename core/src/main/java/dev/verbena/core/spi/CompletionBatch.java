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

  // A datagram's length word, from the top: a set bit, the source queue pair (24 bits), two
  // unused, NO_ROUTE_HEADER, the service level (4), the source's LID (16) and the length (16).
  private static final int QUEUE_PAIR_SHIFT = 39;
  private static final long NO_ROUTE_HEADER = 1L << 36;
  private static final int SERVICE_LEVEL_SHIFT = 32;
  private static final int LID_SHIFT = 16;

  private AbstractQueuePair[] owners = new AbstractQueuePair[FIRST_LENGTH];
  // For each completion: its id, its length, and a word of operation, status, flags and tag.
  private long[] words = new long[3 * FIRST_LENGTH];
  private int size;
  private int next;
  private int current;

  /** Returns the {@code length} to add for a received datagram, which also tells its source. */
  public static long datagramLength(int length, int sourceQueuePair) {
    return Long.MIN_VALUE | (long) sourceQueuePair << QUEUE_PAIR_SHIFT | length;
  }

  /** Returns what to add to a {@link #datagramLength} on InfiniBand, whose answers need it. */
  public static long localRoute(int sourceLid, int serviceLevel, boolean hasRouteHeader) {
    return (hasRouteHeader ? 0 : NO_ROUTE_HEADER)
        | (long) (serviceLevel & 0xf) << SERVICE_LEVEL_SHIFT
        | (long) (sourceLid & 0xffff) << LID_SHIFT;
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

  /** Gives the failure that was added last the card maker's code. */
  public void addVendorError(int code) {
    words[3 * size - 1] |= (long) code << 32;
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
    long word = words[3 * current + 1];
    return word < 0 ? word & 0xffff : word;
  }

  @Override
  public int sourceQueuePair() {
    return (int) (words[3 * current + 1] >>> QUEUE_PAIR_SHIFT) & 0xff_ffff;
  }

  @Override
  public boolean hasRouteHeader() {
    long word = words[3 * current + 1];
    return word < 0 && (word & NO_ROUTE_HEADER) == 0;
  }

  /** Returns the LID that a received datagram came from, or 0 off InfiniBand. */
  int sourceLid() {
    return (int) (words[3 * current + 1] >>> LID_SHIFT) & 0xffff;
  }

  int serviceLevel() {
    return (int) (words[3 * current + 1] >>> SERVICE_LEVEL_SHIFT) & 0xf;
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
  public int vendorError() {
    return succeeded() ? 0 : (int) (summary() >>> 32);
  }

  @Override
  public Optional<RdmaException> failure() {
    if (succeeded()) {
      return Optional.empty();
    }
    AbstractQueuePair owner = owners[current];
    RdmaException failure =
        Failures.requestFailedOn(owner.place(), operation(), id(), status(), vendorError());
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
