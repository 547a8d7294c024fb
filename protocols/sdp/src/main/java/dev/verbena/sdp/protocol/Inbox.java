package dev.verbena.sdp.protocol;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * The data that has arrived and is unread. It stays in its receive buffers, except that the oldest
 * moves to the heap when a writer that is leaving needs the room.
 */
final class Inbox {
  /** Twice the largest send ring, since buffers can be half empty. */
  private static final int MOST_OVERFLOW = 2 * Layout.LARGEST_RING + (2 << 20);

  private static final int OVERHEAD = 128;

  private final Layout layout;
  private final ReceiveBuffers buffers;
  private final Credits credits;
  private final int[] queue;
  private final int[] starts;
  private final int[] ends;
  private int first;
  private int count;
  private int bytes;
  private final Queue<ByteBuffer> overflow = new ArrayDeque<>(0);
  private int overflowCost;

  Inbox(Layout layout, ReceiveBuffers buffers, Credits credits) {
    this.layout = layout;
    this.buffers = buffers;
    this.credits = credits;
    queue = new int[Integer.highestOneBit(layout.mostBuffers()) << 1];
    starts = new int[layout.mostBuffers()];
    ends = new int[layout.mostBuffers()];
  }

  int bytes() {
    return bytes;
  }

  /** Keeps a message's data. When buffers run short, small messages share one. */
  void add(int buffer, int start, int length) {
    int last = queue[(first + count - 1) & (queue.length - 1)];
    bytes += length;
    if (count >= (credits.buffers - Credits.FOR_DATA) / 2
        && ends[last] + length <= layout.buffer(last) + layout.stride()) {
      buffers.memory(last).put(ends[last], buffers.memory(buffer), start, length);
      ends[last] += length;
      buffers.repost(buffer);
    } else {
      starts[buffer] = start;
      ends[buffer] = start + length;
      queue[(first + count++) & (queue.length - 1)] = buffer;
    }
    buffers.arrived(length, count);
  }

  /** Moves as much as fits, and returns how much. */
  int read(ByteBuffer target) {
    int from = target.position();
    if (overflowCost > 0) {
      readOverflow(target);
    }
    int at = target.position();
    while (count > 0 && at < target.limit()) {
      int buffer = queue[first];
      int length = Math.min(ends[buffer] - starts[buffer], target.limit() - at);
      target.put(at, buffers.memory(buffer), starts[buffer], length);
      at += length;
      starts[buffer] += length;
      bytes -= length;
      if (starts[buffer] == ends[buffer]) {
        removeFirst();
      }
    }
    if (count == 0) {
      buffers.drained();
    }
    target.position(at);
    return at - from;
  }

  /** Frees the oldest buffer, or returns false if there is none or no room for its data. */
  boolean moveToOverflow() {
    if (count == 0 || overflowCost > MOST_OVERFLOW) {
      return false;
    }
    int buffer = queue[first];
    int length = ends[buffer] - starts[buffer];
    overflow.add(
        ByteBuffer.allocate(length).put(0, buffers.memory(buffer), starts[buffer], length));
    overflowCost += length + OVERHEAD;
    removeFirst();
    return true;
  }

  void clear() {
    overflow.clear();
    overflowCost = 0;
    bytes = 0;
    while (count > 0) {
      removeFirst();
    }
  }

  private void readOverflow(ByteBuffer target) {
    while (!overflow.isEmpty() && target.hasRemaining()) {
      ByteBuffer oldest = overflow.element();
      int length = Math.min(oldest.remaining(), target.remaining());
      target.put(oldest.slice(oldest.position(), length));
      bytes -= length;
      if (!oldest.position(oldest.position() + length).hasRemaining()) {
        overflowCost -= overflow.remove().capacity() + OVERHEAD;
      }
    }
  }

  private void removeFirst() {
    int buffer = queue[first];
    first = (first + 1) & (queue.length - 1);
    count--;
    buffers.repost(buffer);
  }
}
