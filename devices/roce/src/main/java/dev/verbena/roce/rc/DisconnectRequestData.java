package dev.verbena.roce.rc;

import dev.verbena.core.Status;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The private data of a disconnect request, which other implementations ignore. It repeats the last
 * acknowledgement, which nothing else would, and says why the connection ended.
 *
 * @param status SUCCESS after a plain disconnect, FLUSHED after a failure with no more to say, or
 *     else how a request of the sender's own failed
 */
record DisconnectRequestData(int syndrome, int sequence, Status status) {
  private static final int MAGIC = 0x76_62_6e_31;
  private static final int BYTES = 12;

  static @Nullable DisconnectRequestData read(byte[] bytes) {
    ByteBuffer data = ByteBuffer.wrap(bytes);
    if (bytes.length < BYTES || data.getInt() != MAGIC) {
      return null;
    }
    int acknowledgement = data.getInt();
    int ordinal = data.getInt();
    Status[] all = Status.values();
    Status status = ordinal >= 0 && ordinal < all.length ? all[ordinal] : Status.FLUSHED;
    return new DisconnectRequestData(acknowledgement >>> 24, acknowledgement & 0xff_ffff, status);
  }

  byte[] toBytes() {
    return ByteBuffer.allocate(BYTES)
        .putInt(MAGIC)
        .putInt(syndrome << 24 | sequence)
        .putInt(status.ordinal())
        .array();
  }
}
