package dev.verbena.transport;

import com.google.errorprone.annotations.CheckReturnValue;
import dev.verbena.core.Access;
import dev.verbena.core.RdmaException;
import dev.verbena.transport.errors.Errors;
import dev.verbena.transport.poll.Deadline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * A fixed number of buffers of one size, registered once. Closing a buffer gives it back; taking
 * and giving allocate nothing. A buffer comes with its last user's bytes in it.
 */
public final class BufferPool implements AutoCloseable {
  private static final int CACHE_LINE = 64;

  private final Memory memory;
  // A stack, so that the buffer taken next is the one most likely to be in the cache.
  private final Deque<Integer> free;
  private final Buffer[] buffers;
  private final boolean[] taken;
  private boolean closed;

  BufferPool(DeviceContexts contexts, int count, long size, Access... access) {
    if (count < 1 || size < 1) {
      throw new IllegalArgumentException(
          "There must be at least one buffer of one byte, not " + count + " of " + size);
    }
    long stride = Math.ceilDiv(size, CACHE_LINE) * CACHE_LINE;
    memory = Memory.allocate(contexts, Math.multiplyExact(stride, count), access);
    free = new ArrayDeque<>(count);
    buffers = new Buffer[count];
    taken = new boolean[count];
    for (int i = 0; i < count; i++) {
      Integer index = i;
      buffers[i] = new Buffer(memory, i * stride, size, _ -> giveBack(index));
      free.add(index);
    }
  }

  /** Takes a buffer, or returns null if all are in use. */
  @CheckReturnValue
  public synchronized @Nullable Buffer poll() {
    if (closed) {
      throw Errors.closed("pool");
    }
    Integer index = free.poll();
    if (index == null) {
      return null;
    }
    taken[index] = true;
    buffers[index].returned = false;
    return buffers[index].length(buffers[index].capacity());
  }

  /**
   * Takes a buffer, waiting for one to be given back if need be.
   *
   * @throws RdmaException if the time runs out
   */
  public synchronized Buffer take(Duration timeout) throws InterruptedException {
    Buffer buffer = poll();
    if (buffer == null) {
      Deadline deadline = new Deadline(timeout);
      while ((buffer = poll()) == null) {
        if (!deadline.waitOn(this)) {
          throw Errors.timedOut(
              "Waiting for one of the pool's " + buffers.length + " buffers",
              timeout,
              "Close each buffer when its operation has finished, or make the pool larger.");
        }
      }
    }
    return buffer;
  }

  /** Returns how many buffers are not in use. */
  public synchronized int available() {
    return free.size();
  }

  /** Frees all the buffers, those in use too. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    for (Buffer buffer : buffers) {
      buffer.endGrants();
    }
    memory.close();
  }

  private synchronized void giveBack(Integer index) {
    if (taken[index]) {
      taken[index] = false;
      free.push(index);
      notifyAll();
    }
  }
}
