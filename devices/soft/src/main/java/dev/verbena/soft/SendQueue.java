package dev.verbena.soft;

import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractQueuePair;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.runtime.Rings;

/**
 * A send queue, which also holds its own completions until they are polled. Requests are numbered
 * from 0 and pass four marks in order: posted, started, finished, polled. Not thread-safe.
 */
public final class SendQueue {
  private final int maxPieces;
  private final int depth;
  private final int maxInline;
  private SendSlot[] slots = {};
  private long posted;
  private long started;
  private long finished;
  private long polled;
  private long lastSignalled = -1;

  // One failure flushes all that follows, so two fields give every request's status.
  private long firstFailed = Long.MAX_VALUE;
  private Status firstFailure = Status.FLUSHED;

  public SendQueue(int depth, int maxPieces, int maxInline) {
    this.depth = depth;
    this.maxInline = maxInline;
    this.maxPieces = maxPieces;
  }

  public boolean isFull() {
    return posted - polled == depth;
  }

  int room() {
    return depth - (int) (posted - polled);
  }

  /** Returns about how many places are taken. It needs no lock. */
  int used() {
    return Math.clamp(posted - polled, 0, depth);
  }

  public boolean isHalfFull() {
    return 2 * (posted - polled) >= depth;
  }

  /** Returns whether a request is waiting to start, or to go on starting. */
  public boolean hasUnstarted() {
    return started != posted;
  }

  /** Returns whether a request has started and not finished. */
  public boolean hasInFlight() {
    return finished != started;
  }

  /** Returns whether the application waits to hear of an unfinished request. */
  public boolean owesCompletion() {
    return lastSignalled >= finished;
  }

  /** Returns the number of the next request to be posted. Only posting changes it. */
  long posted() {
    return posted;
  }

  /** Returns the number of the next request to start. */
  public long started() {
    return started;
  }

  /** Returns the number of the next request to finish. */
  public long finished() {
    return finished;
  }

  /** Returns a request that has been posted and not polled. */
  public SendSlot slot(long number) {
    return slots[(int) number & (slots.length - 1)];
  }

  /** Queues a copy of a request. The queue must not be full. */
  public void add(SendRequest request) {
    nextSlot().keep(request, maxInline);
    post(request);
  }

  /**
   * Queues a request whose data the device has dealt with already, keeping only what its completion
   * needs. The queue must not be full, and must have nothing unstarted.
   */
  public SendSlot addStarted(SendRequest request) {
    SendSlot slot = nextSlot();
    slot.keepOutline(request);
    post(request);
    started++;
    return slot;
  }

  /**
   * As {@link #addStarted} for a run of a burst's unsignalled messages, which begins with {@code
   * first}. Their marks are {@code firstMark} and on, {@code markStep} apart.
   */
  public void addStarted(SendRequest first, int count, long firstMark, int markStep) {
    while (posted - polled + count > slots.length) {
      slots = Rings.grow(slots, polled, () -> new SendSlot(maxPieces));
    }
    for (int i = 0; i < count; i++) {
      SendSlot slot = slot(posted + i);
      slot.keepOutline(first, i);
      slot.mark = firstMark + (long) i * markStep;
    }
    posted += count;
    started += count;
  }

  /** Records a request that succeeded at once. The queue must have room and nothing unfinished. */
  public void addFinished(SendRequest request) {
    if (!request.has(SendRequest.UNSIGNALLED) || hasCompletions()) {
      addStarted(request);
      finish();
    }
  }

  /** Marks the next request as started. */
  public void start() {
    started++;
  }

  /** Marks the oldest request in flight as successful. */
  public void finish() {
    if (polled == finished && slot(finished).has(SendRequest.UNSIGNALLED)) {
      polled++;
    }
    finished++;
  }

  /** Fails the oldest unfinished request with a status, and flushes all after it. */
  public void fail(Status status) {
    if (firstFailed == Long.MAX_VALUE) {
      firstFailed = finished;
      firstFailure = finished == posted ? Status.FLUSHED : status;
    }
    started = posted;
    finished = posted;
  }

  public boolean hasCompletions() {
    return polled != finished;
  }

  boolean hasFailure() {
    return firstFailed < finished;
  }

  /** Moves completions into a batch, as far as it has room, and frees their places. */
  public void harvest(AbstractQueuePair owner, CompletionBatch batch) {
    long next = polled;
    for (; next < finished; next++) {
      SendSlot slot = slot(next);
      if (next < firstFailed && slot.has(SendRequest.UNSIGNALLED)) {
        continue;
      } else if (batch.room() == 0) {
        break;
      }
      Status status =
          next < firstFailed ? Status.SUCCESS : next == firstFailed ? firstFailure : Status.FLUSHED;
      batch.add(owner, slot.id(), slot.operation(), status, slot.length(), 0, 0);
    }
    polled = next;
  }

  private void post(SendRequest request) {
    if (!request.has(SendRequest.UNSIGNALLED)) {
      lastSignalled = posted;
    }
    posted++;
  }

  private SendSlot nextSlot() {
    if (posted - polled == slots.length) {
      slots = Rings.grow(slots, polled, () -> new SendSlot(maxPieces));
    }
    return slot(posted);
  }
}
