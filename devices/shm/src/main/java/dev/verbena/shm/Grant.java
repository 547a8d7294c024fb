package dev.verbena.shm;

import dev.verbena.core.Access;
import dev.verbena.soft.Key;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Lets the peer map a region. It holds for as long as its serial number stands in its slot of the
 * owner's send area, so the owner ends it with one store and no answer.
 *
 * @param key the region's key, or 0 if the peer only copies sends and windows out of it
 * @param address the remote address of the region's first byte; with no key, its real one
 * @param access as {@link Key#bits}
 */
record Grant(int slot, int serial, int key, long address, long size, int access) {
  /** Returns whether some access needs a writable mapping. */
  static boolean writes(int access) {
    return (access & (Key.bit(Access.REMOTE_WRITE) | Key.bit(Access.REMOTE_ATOMIC))) != 0;
  }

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
      boolean valid = grant.slot >= 0 && grant.slot < SendArea.GRANT_SLOTS && grant.size > 0;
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
