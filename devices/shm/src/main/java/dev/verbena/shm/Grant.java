package dev.verbena.shm;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Lets the peer map a region. It holds for as long as its serial number stands in its slot of the
 * owner's lane, so the owner ends it with one store and no answer.
 *
 * @param address the remote address of the region's first byte
 * @param access as {@link Key#bits}; with none, the peer only copies sends out of it
 */
record Grant(int slot, int serial, int key, long address, long size, int access) {
  /** Reads a grant message, or returns null if it is malformed. */
  static @Nullable Grant read(ByteBuffer bytes) {
    try {
      bytes.get();
      Grant grant =
          new Grant(
              bytes.getInt(),
              bytes.getInt(),
              bytes.getInt(),
              bytes.getLong(),
              bytes.getLong(),
              bytes.getInt());
      boolean valid = grant.slot >= 0 && grant.slot < Lane.GRANT_SLOTS && grant.size > 0;
      return valid && grant.serial != 0 ? grant : null;
    } catch (BufferUnderflowException malformed) {
      return null;
    }
  }

  ByteBuffer toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(Control.MAX_MESSAGE).put(Control.GRANT);
    bytes.putInt(slot).putInt(serial).putInt(key).putLong(address).putLong(size).putInt(access);
    return bytes.flip();
  }
}
