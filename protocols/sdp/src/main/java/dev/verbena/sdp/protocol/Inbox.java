package dev.verbena.sdp.protocol;

import java.nio.ByteBuffer;
import java.util.function.IntConsumer;

/** The data that has arrived and is unread. It stays in its receive buffers. */
final class Inbox {
  private static final int PLACES = Integer.highestOneBit(Layout.BUFFERS) << 1;

  private final ByteBuffer memory;
  private final Layout layout;
  private final IntConsumer repost;
  private final int[] queue = new int[PLACES];
  private final int[] starts = new int[Layout.BUFFERS];
  private final int[] ends = new int[Layout.BUFFERS];
  private int first;
  private int count;
  private int bytes;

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
    int at = from;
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

  void clear() {
    bytes = 0;
    while (count > 0) {
      removeFirst();
    }
  }

  private void removeFirst() {
    int buffer = queue[first];
    first = (first + 1) & (PLACES - 1);
    count--;
    repost.accept(buffer);
  }
}
