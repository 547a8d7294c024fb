package dev.verbena.rds.verbs;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/**
 * The private data of a connection, both ways: the sender's address and the receiver's, then the
 * version (2 bytes), the minor versions known (2), 4 unused, an acknowledgement (8), credits (4)
 * and 4 of padding.
 *
 * @param credits how many frames may be sent at once, or 0 if the device's retries hold them back
 */
record Hello(InetAddress from, InetAddress to, int credits) {
  private static final short VERSION = 0x0301;
  private static final short MINORS = 0b11;
  private static final int CREDITS = 16;
  private static final int REST = 24;

  /** Returns what the bytes say, if they are a hello of this version between these addresses. */
  static Optional<Hello> read(byte[] bytes, InetAddress from, InetAddress to) {
    byte[] expected = new Hello(from, to, 0).toBytes();
    int rest = expected.length - REST;
    if (bytes.length < rest + CREDITS + Integer.BYTES
        || !Arrays.equals(bytes, 0, rest + 2, expected, 0, rest + 2)) {
      return Optional.empty();
    }
    return Optional.of(
        new Hello(from, to, Math.max(0, ByteBuffer.wrap(bytes).getInt(rest + CREDITS))));
  }

  byte[] toBytes() {
    int rest = from.getAddress().length + to.getAddress().length;
    return ByteBuffer.allocate(rest + REST)
        .put(from.getAddress())
        .put(to.getAddress())
        .putShort(VERSION)
        .putShort(MINORS)
        .putInt(rest + CREDITS, credits)
        .array();
  }
}
