package dev.verbena.agent.ring;

import static dev.verbena.agent.ring.Ring.MEMORY;

/** A place in the caller's memory: one buffer, or an array of {@code struct iovec}. */
public final class Cursor {
  private static final int VECTOR_BYTES = 16;
  private static final int VECTOR_LENGTH = 8;

  /** The rest of the current buffer, which is empty only when all are. */
  public long address;

  public long length;

  /** The rest of all buffers. */
  public long remaining;

  private long vector;
  private int vectorsLeft;

  Cursor of(long address, int length) {
    this.address = address;
    this.length = length;
    remaining = length;
    vectorsLeft = 0;
    return this;
  }

  public Cursor ofVectors(long vectors, int count) {
    remaining = 0;
    for (int i = 0; i < count; i++) {
      remaining += MEMORY.getLong(vectors + (long) i * VECTOR_BYTES + VECTOR_LENGTH);
    }
    vector = vectors - VECTOR_BYTES;
    vectorsLeft = count;
    length = 0;
    skip(0);
    return this;
  }

  public void skip(long bytes) {
    remaining -= bytes;
    long left = bytes;
    while (left >= length && vectorsLeft > 0) {
      left -= length;
      vector += VECTOR_BYTES;
      vectorsLeft--;
      address = MEMORY.getLong(vector);
      length = MEMORY.getLong(vector + VECTOR_LENGTH);
    }
    address += left;
    length -= left;
  }

  /** Copies the next bytes out, and stays where it is. */
  void copyTo(long target, int bytes) {
    long done = Math.min(bytes, length);
    MEMORY.copyMemory(address, target, done);
    for (long next = vector + VECTOR_BYTES; done < bytes; next += VECTOR_BYTES) {
      long piece = Math.min(bytes - done, MEMORY.getLong(next + VECTOR_LENGTH));
      MEMORY.copyMemory(MEMORY.getLong(next), target + done, piece);
      done += piece;
    }
  }

  /** Copies bytes in as far as they fit, moves past them, and returns how many. */
  int fill(long source, int bytes) {
    int done = 0;
    while (done < bytes && remaining > 0) {
      int piece = (int) Math.min(bytes - done, length);
      MEMORY.copyMemory(source + done, address, piece);
      skip(piece);
      done += piece;
    }
    return done;
  }

  /** Makes the caller's current vector describe its rest, and returns its address. */
  long restAsVectors() {
    MEMORY.putLong(vector, address);
    MEMORY.putLong(vector + VECTOR_LENGTH, length);
    return vector;
  }

  int vectorCount() {
    return vectorsLeft + 1;
  }
}
