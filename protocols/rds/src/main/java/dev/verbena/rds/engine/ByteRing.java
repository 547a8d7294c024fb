package dev.verbena.rds.engine;

import java.nio.ByteBuffer;

/**
 * A queue of bytes, which keep their positions as it grows. Its user bounds it. It is made of
 * chunks that are used again, so that it takes little more memory than it holds, even while it
 * grows.
 */
public final class ByteRing {

  private static final int CHUNK_BITS = 13;
  private static final int CHUNK = 1 << CHUNK_BITS;
  private static final int MOST_CHUNKS_KEPT = (16 << 20) / CHUNK;

  private Ring<ByteBuffer> chunks = newChunks();
  private long head;
  private long tail;

  /** Copies bytes out, leaving the buffer's position alone. */
  public void copyTo(long position, ByteBuffer to, int at, int length) {
    for (int done = 0, part; done < length; done += part) {
      int index = index(position + done);
      part = Math.min(length - done, CHUNK - index);
      to.put(at + done, chunk(position + done), index, part);
    }
  }

  /** Adds bytes, and returns the position of the first. */
  long append(ByteBuffer from, int at, int length) {
    long position = tail;
    tail += length;
    while (chunks.size() <= number(tail)) {
      chunks.add();
    }
    overwrite(position, from, at, length);
    return position;
  }

  void overwrite(long position, ByteBuffer from, int at, int length) {
    for (int done = 0, part; done < length; done += part) {
      int index = index(position + done);
      part = Math.min(length - done, CHUNK - index);
      chunk(position + done).put(index, from, at + done, part);
    }
  }

  /** Forgets the oldest bytes. */
  void discard(int length) {
    for (int spent = number(head + length); spent > 0; spent--) {
      chunks.removeFirst();
    }
    head += length;
    if (head == tail && chunks.made() > MOST_CHUNKS_KEPT) {
      chunks = newChunks();
    }
  }

  private static Ring<ByteBuffer> newChunks() {
    return new Ring<>(() -> ByteBuffer.allocate(CHUNK));
  }

  private static int index(long position) {
    return (int) position & (CHUNK - 1);
  }

  private int number(long position) {
    return (int) ((position >> CHUNK_BITS) - (head >> CHUNK_BITS));
  }

  private ByteBuffer chunk(long position) {
    return chunks.get(number(position));
  }
}
