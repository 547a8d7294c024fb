package dev.verbena.core;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Names memory in another process. Whoever holds it has the access that the owner granted.
 *
 * <p>Its byte form is {@value #BYTES} big-endian bytes: address (8), key (4), size (8).
 *
 * @param address the remote address of the first byte
 * @param key the remote key
 * @param size the size in bytes; for the holder's information, since the owner checks each range
 */
public record RemoteRegion(long address, int key, long size) implements Serializable {
  /** The length of the byte form. */
  public static final int BYTES = 20;

  /** Checks that the size is not negative. */
  public RemoteRegion {
    if (size < 0) {
      throw new IllegalArgumentException("A remote region cannot have the size " + size);
    }
  }

  /** Reads the byte form from the start of an array, such as private data. */
  public static RemoteRegion from(byte[] bytes) {
    return from(MemorySegment.ofArray(bytes), 0);
  }

  /** Reads the byte form from memory. */
  public static RemoteRegion from(MemorySegment memory, long offset) {
    long available = memory.byteSize() - offset;
    if (available < BYTES) {
      throw new IllegalArgumentException(
          "A remote region takes " + BYTES + " bytes, but there are only " + available);
    }
    ByteBuffer bytes = ByteBuffer.wrap(memory.asSlice(offset, BYTES).toArray(JAVA_BYTE));
    return new RemoteRegion(bytes.getLong(), bytes.getInt(), bytes.getLong());
  }

  /** Returns the byte form. */
  public byte[] toBytes() {
    return ByteBuffer.allocate(BYTES).putLong(address).putInt(key).putLong(size).array();
  }

  /** Writes the byte form to memory. */
  public void writeTo(MemorySegment memory, long offset) {
    MemorySegment.copy(toBytes(), 0, memory, JAVA_BYTE, offset, BYTES);
  }

  /** Names a part of this memory. The key still opens all of it; a {@link Window}'s does not. */
  public RemoteRegion slice(long offset, long length) {
    Objects.checkFromIndexSize(offset, length, size);
    return new RemoteRegion(address + offset, key, length);
  }
}
