package dev.verbena.rds.verbs;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/**
 * The private data of a connection, both ways: the sender's address and the receiver's, then the
 * version (2 bytes), the minor versions known (2), the type of service (1), 3 unused, an
 * acknowledgement (8), credits (4) and 4 of padding.
 *
 * @param credits how many frames may be sent at once, or 0 if the device's retries hold them back
 */
record Hello(InetAddress from, InetAddress to, int typeOfService, int credits) {
  private static final short VERSION = 0x0301;
  private static final short MINORS = 0b11;
  private static final int TYPE_OF_SERVICE = 4;
  private static final int CREDITS = 16;
  private static final int REST = 24;

  /**
   * Returns what the bytes say, if they are a hello between these addresses that version 3.1 can
   * answer. Linux asks again with 3.1 after a refusal, but only for the type of service 0. For any
   * other it takes 3.1 as the answer to the version that it proposed.
   */
  static Optional<Hello> read(byte[] bytes, InetAddress from, InetAddress to) {
    byte[] expected = new Hello(from, to, 0, 0).toBytes();
    int rest = expected.length - REST;
    if (bytes.length < rest + CREDITS + Integer.BYTES
        || !Arrays.equals(bytes, 0, rest, expected, 0, rest)) {
      return Optional.empty();
    }
    ByteBuffer fields = ByteBuffer.wrap(bytes);
    int typeOfService = Byte.toUnsignedInt(bytes[rest + TYPE_OF_SERVICE]);
    return fields.getShort(rest) == VERSION || typeOfService != 0
        ? Optional.of(
            new Hello(from, to, typeOfService, Math.max(0, fields.getInt(rest + CREDITS))))
        : Optional.empty();
  }

  byte[] toBytes() {
    int rest = from.getAddress().length + to.getAddress().length;
    return ByteBuffer.allocate(rest + REST)
        .put(from.getAddress())
        .put(to.getAddress())
        .putShort(VERSION)
        .putShort(MINORS)
        .put((byte) typeOfService)
        .putInt(rest + CREDITS, credits)
        .array();
  }
}
