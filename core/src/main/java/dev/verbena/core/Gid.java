package dev.verbena.core;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.StringJoiner;

/**
 * A global identifier, the 128-bit address of a port or a group, and the rules by which RoCE maps
 * it to IP and Ethernet.
 *
 * @param high the first eight bytes, big-endian
 * @param low the last eight
 */
public record Gid(long high, long low) {
  private static final long IPV4_MAPPED = 0xffffL << 32;
  private static final long V1_IPV4_GROUPS = 0xff0eL << 48;
  private static final long LINK_LOCAL = 0xfe80L << 48;
  private static final int VLANS = 0x1000;

  /** Returns the RoCEv2 GID of a host or a group: 239.1.1.1 is {@code ::ffff:239.1.1.1}. */
  public static Gid of(InetAddress address) {
    ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
    return address instanceof Inet4Address
        ? new Gid(0, mapped(bytes.getInt()))
        : new Gid(bytes.getLong(), bytes.getLong());
  }

  /** Returns the RoCE v1 GID, which differs for IPv4 groups: {@code ff0e::ffff:ef01:101}. */
  public static Gid ofRoceV1(InetAddress address) {
    Gid gid = of(address);
    return gid.isIpv4() && gid.isMulticast() ? new Gid(V1_IPV4_GROUPS, gid.low) : gid;
  }

  /** Returns the 802.1Q priority, 0 to 7, of a service level, 0 to 15. */
  public static int priorityOf(int serviceLevel) {
    return OptionChecks.between(0, 15, serviceLevel, "A service level") & 7;
  }

  /** Returns the 16 bits of the 802.1Q tag that a service level gets on a VLAN. */
  public static int vlanTag(int vlan, int serviceLevel) {
    return priorityOf(serviceLevel) << 13 | OptionChecks.between(0, VLANS - 1, vlan, "A VLAN id");
  }

  static long mapped(int ipv4) {
    return IPV4_MAPPED | Integer.toUnsignedLong(ipv4);
  }

  /** Returns whether it is the RoCEv2 GID of an IPv4 address. */
  public boolean isIpv4() {
    return high == 0 && low >>> 32 == 0xffff;
  }

  /** Returns whether it is a group's. */
  public boolean isMulticast() {
    return isIpv4() ? (int) low >>> 28 == 0xe : high >>> 56 == 0xff;
  }

  /** Returns the IP address that it stands for in RoCEv2. */
  public InetAddress address() {
    try {
      return InetAddress.getByAddress(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
    } catch (UnknownHostException e) {
      throw new AssertionError("16 bytes are an address", e);
    }
  }

  /**
   * Returns the Ethernet address, such as {@code 33:33:ef:01:01:01}, that follows from a multicast
   * or a link-local GID. That of any other is found by ARP or neighbour discovery, as in RoCEv2 a
   * link-local one's is too.
   */
  public Optional<String> ethernetAddress() {
    if (isMulticast()) {
      // RFC 1112, section 6.4; RFC 2464, section 7.
      return ethernet(
          isIpv4() ? 0x0100_5e00_0000L | (low & 0x7f_ffff) : 0x3333L << 32 | (low & 0xffff_ffffL));
    }
    return high == LINK_LOCAL
        ? ethernet(((low >>> 40) ^ 0x02_0000) << 24 | (low & 0xff_ffff))
        : Optional.empty();
  }

  /** Returns the VLAN id that an old-style link-local GID has in place of {@code ff:fe}. */
  public OptionalInt vlan() {
    int id = (int) (low >>> 24) & 0xffff;
    return high == LINK_LOCAL && id < VLANS ? OptionalInt.of(id) : OptionalInt.empty();
  }

  /** Writes it as RFC 5952 writes an IPv6 address. */
  @Override
  public String toString() {
    if (isIpv4()) {
      return "::ffff:" + address().getHostAddress();
    }
    StringJoiner groups = new StringJoiner(":", ":", ":");
    for (int i = 0; i < 8; i++) {
      groups.add(Long.toHexString((i < 4 ? high : low) >>> (48 - 16 * (i % 4)) & 0xffff));
    }
    String text = groups.toString();
    for (int zeros = 8; zeros > 1 && !text.contains("::"); zeros--) {
      text = text.replaceFirst(":0".repeat(zeros) + ":", "::");
    }
    return text.substring(
        text.startsWith("::") ? 0 : 1, text.length() - (text.endsWith("::") ? 0 : 1));
  }

  private static Optional<String> ethernet(long bits) {
    byte[] bytes = ByteBuffer.allocate(8).putLong(bits).array();
    return Optional.of(HexFormat.ofDelimiter(":").formatHex(bytes, 2, 8));
  }
}
