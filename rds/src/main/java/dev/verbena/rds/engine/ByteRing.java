package dev.verbena.rds.engine;

import java.nio.ByteBuffer;

/** A queue of bytes, which keep their positions as it grows. Its user bounds it. */
public final class ByteRing {
  private static final int FIRST_CAPACITY = 8192;
  private static final int LARGEST_KEPT = 16 << 20;

  private ByteBuffer bytes = ByteBuffer.allocate(FIRST_CAPACITY);
  private long head;
  private long tail;

  /** Copies bytes out, leaving the buffer's position alone. */
  public void copyTo(long position, ByteBuffer to, int at, int length) {
    int index = index(position);
    int straight = Math.min(length, bytes.capacity() - index);
    to.put(at, bytes, index, straight);
    if (straight < length) {
      to.put(at + straight, bytes, 0, length - straight);
    }
  }

  /** Adds bytes, and returns the position of the first. */
  long append(ByteBuffer from, int at, int length) {
    if (tail + length - head > bytes.capacity()) {
      grow((int) (tail + length - head));
    }
    long position = tail;
    overwrite(position, from, at, length);
    tail += length;
    return position;
  }

  void overwrite(long position, ByteBuffer from, int at, int length) {
    int index = index(position);
    int straight = Math.min(length, bytes.capacity() - index);
    bytes.put(index, from, at, straight);
    if (straight < length) {
      bytes.put(0, from, at + straight, length - straight);
    }
  }

  /** Forgets the oldest bytes. */
  void discard(int length) {
    head += length;
    if (head == tail && bytes.capacity() > LARGEST_KEPT) {
      bytes = ByteBuffer.allocate(FIRST_CAPACITY);
    }
  }

  private int index(long position) {
    return (int) position & (bytes.capacity() - 1);
  }

  private void grow(int needed) {
    ByteBuffer held = ByteBuffer.allocate((int) (tail - head));
    copyTo(head, held, 0, held.capacity());
    bytes = ByteBuffer.allocate(Integer.highestOneBit(needed - 1) << 1);
    overwrite(head, held, 0, held.capacity());
  }
}
