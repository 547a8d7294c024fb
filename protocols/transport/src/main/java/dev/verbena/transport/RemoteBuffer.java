package dev.verbena.transport;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * The location of a peer's memory: a value to send in a message. See {@link Peer#locate}.
 *
 * <p>Its byte form is mooshika's: address (8), key (4) and size (4), in the host's byte order.
 *
 * @param address the remote address of the first byte
 * @param key what opens the memory, to the peer that it was made for
 * @param size the size in bytes
 */
public record RemoteBuffer(long address, int key, long size) {
  /** The length of the byte form. */
  public static final int BYTES = 16;

  private static final int KEY = 8;
  private static final int SIZE = 12;

  /** Checks that the size is not negative. */
  public RemoteBuffer {
    if (size < 0) {
      throw new IllegalArgumentException("A remote buffer cannot have the size " + size);
    }
  }

  /** Reads the byte form from the start of a message. */
  public static RemoteBuffer from(Buffer message) {
    return from(message.memory().asSlice(0, message.length()), 0);
  }

  /** Reads the byte form from memory. */
  public static RemoteBuffer from(MemorySegment memory, long offset) {
    checkRoom(memory, offset);
    return new RemoteBuffer(
        memory.get(JAVA_LONG_UNALIGNED, offset),
        memory.get(JAVA_INT_UNALIGNED, offset + KEY),
        Integer.toUnsignedLong(memory.get(JAVA_INT_UNALIGNED, offset + SIZE)));
  }

  /** Writes the byte form to memory. It has no room for a size of 4 GiB or more. */
  public void writeTo(MemorySegment memory, long offset) {
    checkRoom(memory, offset);
    if (size >>> Integer.SIZE != 0) {
      throw new IllegalArgumentException(
          "A location that is sent must be under 4 GiB, not " + size + " bytes; send slices");
    }
    memory.set(JAVA_LONG_UNALIGNED, offset, address);
    memory.set(JAVA_INT_UNALIGNED, offset + KEY, key);
    memory.set(JAVA_INT_UNALIGNED, offset + SIZE, (int) size);
  }

  /** Names a part of this memory. The key still opens all of it. */
  public RemoteBuffer slice(long offset, long length) {
    Objects.checkFromIndexSize(offset, length, size);
    return new RemoteBuffer(address + offset, key, length);
  }

  private static void checkRoom(MemorySegment memory, long offset) {
    long room = memory.byteSize() - offset;
    if (room < BYTES) {
      throw new IllegalArgumentException(
          "A location takes " + BYTES + " bytes, but there are only " + room);
    }
  }
}
