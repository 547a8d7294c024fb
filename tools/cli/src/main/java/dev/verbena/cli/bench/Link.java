package dev.verbena.cli.bench;

import dev.verbena.cli.support.Failures;
import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.Region;
import dev.verbena.core.Work;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * A connection, and a tally of its completions. It is the only completion handler in a benchmark,
 * so the device's call of it stays monomorphic.
 */
final class Link implements Consumer<Completion>, AutoCloseable {
  /**
   * The id of a receive, or of a burst's first. Other requests carry how many have been posted,
   * themselves included.
   */
  static final long RECEIVE = Long.MIN_VALUE;

  /** How long a live peer may do nothing. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final int SPINS_PER_CHECK = 4096;

  final Connection connection;
  private final CompletionQueue completions;

  /** How many requests the send queue has taken. */
  long posted;

  /** How many of them are known to have finished. */
  long finished;

  long received;
  long receivedBytes;

  private int spins;
  private long lastActivity = -1;
  private long lastActivityNs;

  Link(Connection connection) {
    this.connection = connection;
    this.completions = connection.completions();
  }

  @Override
  public void accept(Completion completion) {
    if (!completion.succeeded()) {
      throw Failures.of(completion);
    }
    long id = completion.id();
    if (id < 0) {
      received++;
      receivedBytes += completion.length();
    } else {
      finished = id;
    }
  }

  /** Starts the next request. Count it in {@link #posted} once the queue has taken it. */
  Work next() {
    return connection.work(posted + 1);
  }

  /** Posts a receive, for which the caller knows there is room. */
  void receive(Region region, long length) {
    if (!connection.receive(RECEIVE, region, 0, length)) {
      throw refusedReceive();
    }
  }

  static IllegalStateException refusedReceive() {
    return new IllegalStateException("The device refused a receive that its queue had room for");
  }

  /** Tallies what has completed, and returns whether anything had. */
  boolean poll() {
    return completions.poll(this) != 0;
  }

  /** One turn of a busy wait. It reads the clock only once in thousands of turns. */
  void spin() throws InterruptedException {
    if (!poll() && ++spins % SPINS_PER_CHECK == 0) {
      checkAlive();
    }
  }

  /** Spins until every request has finished. The last must have been signalled. */
  void drain() throws InterruptedException {
    while (finished < posted) {
      spin();
    }
  }

  /** Sleeps until something completes, and returns false if that takes too long. */
  boolean await() throws InterruptedException {
    return completions.await(PATIENCE, this) != 0;
  }

  @Override
  public void close() {
    connection.close();
  }

  private void checkAlive() throws InterruptedException {
    long activity = posted + finished + received;
    if (activity != lastActivity) {
      lastActivity = activity;
      lastActivityNs = System.nanoTime();
    } else if (connection.state() != Connection.State.CONNECTED) {
      throw Failures.ended(connection);
    } else if (System.nanoTime() - lastActivityNs > PATIENCE.toNanos()) {
      throw Failures.silent(connection, PATIENCE);
    } else {
      letPeerRun();
    }
    checkInterrupt();
  }

  @SuppressWarnings("ThreadPriorityCheck") // A stalled peer may be waiting for this very core.
  private static void letPeerRun() {
    Thread.yield();
  }

  static void checkInterrupt() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }
}
