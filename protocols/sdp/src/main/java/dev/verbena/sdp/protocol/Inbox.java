package dev.verbena.sdp.protocol;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.IntConsumer;

/**
 * The data that has arrived and is unread. It stays in its receive buffers, except that the oldest
 * moves to the heap when a writer that is leaving needs the room.
 */
final class Inbox {
  private static final int PLACES = Integer.highestOneBit(Layout.BUFFERS) << 1;

  /** Twice the largest send ring, since buffers can be half empty. */
  private static final int MOST_OVERFLOW = 2 * Layout.LARGEST_RING + (2 << 20);

  private static final int OVERHEAD = 128;

  private final ByteBuffer memory;
  private final Layout layout;
  private final IntConsumer repost;
  private final int[] queue = new int[PLACES];
  private final int[] starts = new int[Layout.BUFFERS];
  private final int[] ends = new int[Layout.BUFFERS];
  private int first;
  private int count;
  private int bytes;
  private final Queue<ByteBuffer> overflow = new ArrayDeque<>(0);
  private int overflowCost;

  Inbox(ByteBuffer memory, Layout layout, IntConsumer repost) {
    this.memory = memory;
    this.layout = layout;
    this.repost = repost;
  }

  int bytes() {
    return bytes;
  }

  /** Keeps a message's data. When buffers run short, small messages share one. */
  void add(int buffer, int start, int length) {
    int last = queue[(first + count - 1) & (PLACES - 1)];
    bytes += length;
    if (count >= Layout.BUFFERS / 2 && ends[last] + length <= layout.buffer(last + 1)) {
      memory.put(ends[last], memory, start, length);
      ends[last] += length;
      repost.accept(buffer);
    } else {
      starts[buffer] = start;
      ends[buffer] = start + length;
      queue[(first + count++) & (PLACES - 1)] = buffer;
    }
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
      target.put(at, memory, starts[buffer], length);
      at += length;
      starts[buffer] += length;
      bytes -= length;
      if (starts[buffer] == ends[buffer]) {
        removeFirst();
      }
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
    overflow.add(ByteBuffer.allocate(length).put(0, memory, starts[buffer], length));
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
    first = (first + 1) & (PLACES - 1);
    count--;
    repost.accept(buffer);
  }
}
