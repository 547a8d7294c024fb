package dev.verbena.roce.wire;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * The CRC-32 that ends each packet (IBTA annex A17.3.3). It covers the IP and UDP headers less the
 * fields that routers change, so those headers are rebuilt here. For one thread at a time.
 */
public final class InvariantCrc {
  private static final int POLYNOMIAL = 0xedb8_8320;
  private static final int UDP = 17;
  private static final int UDP_BYTES = 8;
  private static final int IPV4_BYTES = 20;
  private static final int IPV4_ID_OFFSET = 4;
  private static final int DONT_FRAGMENT = 0x4000;

  /** For each n, x to the power of -32 n: multiplying by it takes the CRC back over n words. */
  private static final int[] REWIND =
      new int[(IPV4_BYTES + UDP_BYTES + Packet.MAX_PAYLOAD + Packet.MAX_OVERHEAD) / 4];

  static {
    // The register is reflected: its top bit is x to the power of 0.
    int power = 1 << 31;
    for (int words = 0; words < REWIND.length; words++) {
      REWIND[words] = power;
      for (int bit = 0; bit < Integer.SIZE; bit++) {
        power = power < 0 ? (power ^ POLYNOMIAL) << 1 | 1 : power << 1;
      }
    }
  }

  private final CRC32 crc = new CRC32();
  private final byte[] headerBytes = new byte[68];
  private final ByteBuffer headers = ByteBuffer.wrap(headerBytes).putLong(0, -1);

  /** Writes the CRC of a packet that will leave with the given IPv4 id. */
  public void seal(Packet packet, UdpAddress from, UdpAddress to, int id) {
    packet.putInt(
        packet.length() - Packet.CRC_BYTES, Integer.reverseBytes(compute(packet, from, to, id)));
  }

  /**
   * Returns whether a packet's CRC is right. A socket does not show the IPv4 id, so if the likely
   * one does not fit, this asks whether any other does. That leaves 16 bits of checking, so a
   * verbena peer's packets must also pass {@link Packet#crcIsExact}.
   */
  public boolean check(Packet packet, UdpAddress from, UdpAddress to, int likelyId) {
    int stated = Integer.reverseBytes(packet.getInt(packet.length() - Packet.CRC_BYTES));
    int difference = stated ^ compute(packet, from, to, packet.statedIpId(likelyId));
    packet.crcIsExact = difference == 0;
    if (difference == 0 || to.isIpv6()) {
      return difference == 0;
    }
    // A CRC is linear: taken back to where the id entered, the difference is that of the ids.
    int covered = IPV4_BYTES - IPV4_ID_OFFSET + UDP_BYTES + packet.length() - Packet.CRC_BYTES;
    return multiply(difference, REWIND[covered / 4]) >>> 16 == 0;
  }

  private int compute(Packet packet, UdpAddress from, UdpAddress to, int id) {
    int udpLength = UDP_BYTES + packet.length();
    int at;
    if (to.isIpv6()) {
      headers.putInt(8, 0x6fff_ffff).putInt(12, udpLength << 16 | UDP << 8 | 0xff);
      headers.putLong(16, from.high()).putLong(24, from.low());
      headers.putLong(32, to.high()).putLong(40, to.low());
      at = 48;
    } else {
      headers
          .putInt(8, 0x45ff_0000 | (IPV4_BYTES + udpLength))
          .putInt(12, id << 16 | DONT_FRAGMENT);
      headers.putInt(16, 0xff00_ffff | UDP << 16);
      headers.putInt(20, (int) from.low()).putInt(24, (int) to.low());
      at = 28;
    }
    headers.putInt(at, from.port() << 16 | to.port()).putInt(at + 4, udpLength << 16 | 0xffff);
    headers.putInt(at + 8, packet.getInt(0));
    headers.putInt(at + 12, packet.getInt(4) | 0xff00_0000).putInt(at + 16, packet.getInt(8));
    crc.reset();
    crc.update(headerBytes, 0, at + UDP_BYTES + Packet.BASE_HEADER_BYTES);
    crc.update(packet.afterBaseHeader());
    return (int) crc.getValue();
  }

  private static int multiply(int left, int right) {
    int product = 0;
    int term = right;
    for (int bits = left; bits != 0; bits <<= 1) {
      product ^= term & (bits >> 31);
      term = term >>> 1 ^ (POLYNOMIAL & -(term & 1));
    }
    return product;
  }
}
