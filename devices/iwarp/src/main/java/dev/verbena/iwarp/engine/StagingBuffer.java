package dev.verbena.iwarp.engine;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Bytes on their way to or from the stream, between a head and a tail. It starts small, so that
 * idle connections are cheap, and grows to what its user asks for.
 *
 * <p>The memory is a plain direct buffer's: NIO counts references to an arena's, and allocates.
 */
final class StagingBuffer {
  static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(BIG_ENDIAN);
  static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(BIG_ENDIAN);

  static final int FIRST_CAPACITY = 4096;

  private final @Nullable ByteBuffer[] views = new ByteBuffer[Framing.RUN_FRAMES + 1];
  private final CRC32C crc = new CRC32C();
  private ByteBuffer buffer = ByteBuffer.allocateDirect(FIRST_CAPACITY);

  MemorySegment memory = MemorySegment.ofBuffer(buffer);
  int head;
  int tail;

  int size() {
    return tail - head;
  }

  void consume(int count) {
    head += count;
    if (head == tail) {
      head = 0;
      tail = 0;
    }
  }

  /** Makes room after the tail. It can move the bytes, and change {@link #memory}. */
  void reserve(int count) {
    if (count > buffer.capacity() - tail) {
      makeRoom(count);
    }
  }

  /** Returns a range as a buffer, valid until the next call. */
  ByteBuffer view(int from, int length) {
    return buffer.limit(from + length).position(from);
  }

  /** Returns a range as one of several buffers that are needed at once. */
  ByteBuffer view(int index, int from, int length) {
    ByteBuffer view = views[index];
    if (view == null) {
      view = buffer.duplicate();
      views[index] = view;
    }
    return view.limit(from + length).position(from);
  }

  /** Returns the CRC of a range as MPA sends it, which is with its low byte first. */
  int crc(int from, int length) {
    crc.reset();
    crc.update(view(from, length));
    return Integer.reverseBytes((int) crc.getValue());
  }

  private void makeRoom(int count) {
    MemorySegment old = memory;
    int size = size();
    if (size + count > buffer.capacity()) {
      buffer = ByteBuffer.allocateDirect(Integer.highestOneBit(size + count - 1) << 1);
      memory = MemorySegment.ofBuffer(buffer);
      Arrays.fill(views, null);
    }
    MemorySegment.copy(old, head, memory, 0, size);
    head = 0;
    tail = size;
  }
}
