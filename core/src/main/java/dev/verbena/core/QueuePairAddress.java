package dev.verbena.core;

import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * What one end tells the other to {@linkplain Connection#connect(QueuePairAddress) connect without
 * IP}. The fields are those that a C program gives {@code ibv_modify_qp}.
 *
 * <p>Its byte form is {@value #BYTES} big-endian bytes: the GID (16), the LID (2), the MTU (2), the
 * queue pair (4) and the packet sequence number (4).
 *
 * @param gid the port's GID. On InfiniBand it may be all zeros, within a subnet.
 * @param lid the port's local identifier on InfiniBand, and 0 on RoCE
 * @param mtu the most bytes in a packet: 256, 512, 1024, 2048 or 4096. The lesser end's is used.
 * @param queuePair the queue pair's number, of 24 bits
 * @param packetSequence the number of the first packet that this end sends, of 24 bits
 */
public record QueuePairAddress(Gid gid, int lid, int mtu, int queuePair, int packetSequence) {
  /** The length of the byte form. */
  public static final int BYTES = 28;

  /** Checks each number's range. */
  public QueuePairAddress {
    Objects.requireNonNull(gid);
    OptionChecks.between(0, 0xbfff, lid, "A port's LID");
    OptionChecks.between(2, 0xff_fffe, queuePair, "A queue pair's number");
    OptionChecks.between(0, 0xff_ffff, packetSequence, "A packet sequence number");
    if (mtu < 256 || mtu > 4096 || Integer.bitCount(mtu) != 1) {
      throw new IllegalArgumentException("An MTU is 256, 512, 1024, 2048 or 4096, not " + mtu);
    }
    if (gid.isMulticast()) {
      throw new IllegalArgumentException("The GID " + gid + " is a group's, not a port's");
    }
  }

  /** Reads the byte form from the start of an array. */
  public static QueuePairAddress from(byte[] bytes) {
    if (bytes.length < BYTES) {
      throw new IllegalArgumentException(
          "A queue pair address takes " + BYTES + " bytes, but there are only " + bytes.length);
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new QueuePairAddress(
        new Gid(in.getLong(), in.getLong()), in.getChar(), in.getChar(), in.getInt(), in.getInt());
  }

  /** Returns the byte form. */
  public byte[] toBytes() {
    return ByteBuffer.allocate(BYTES)
        .putLong(gid.high())
        .putLong(gid.low())
        .putChar((char) lid)
        .putChar((char) mtu)
        .putInt(queuePair)
        .putInt(packetSequence)
        .array();
  }
}
