package dev.verbena.roce.wire;

import dev.verbena.core.spi.Failures;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** An IP address and a UDP port, as numbers that can be compared and set without allocating. */
public final class UdpAddress {
  private static final long IPV4_PREFIX = 0xffff;

  private long high;
  private long low;
  private int port;

  /** Makes an address that is set later. */
  public UdpAddress() {}

  public UdpAddress(InetAddress host, int port) {
    ByteBuffer bytes = ByteBuffer.wrap(host.getAddress());
    if (host instanceof Inet6Address) {
      set(bytes.getLong(), bytes.getLong(), port);
    } else {
      set(0, IPV4_PREFIX << 32 | Integer.toUnsignedLong(bytes.getInt()), port);
    }
  }

  public void set(long high, long low, int port) {
    this.high = high;
    this.low = low;
    this.port = port;
  }

  /** Returns the first half of the address as a GID, where IPv4 is ::ffff:a.b.c.d. */
  public long high() {
    return high;
  }

  public long low() {
    return low;
  }

  public int port() {
    return port;
  }

  public boolean isIpv6() {
    return high != 0 || low >>> 32 != IPV4_PREFIX;
  }

  public boolean isLoopback() {
    return isIpv6() ? high == 0 && low == 1 : (int) low >>> 24 == 127;
  }

  public boolean isSameHost(UdpAddress other) {
    return low == other.low && high == other.high;
  }

  public boolean isSame(UdpAddress other) {
    return isSameHost(other) && port == other.port;
  }

  public byte[] gid() {
    return ByteBuffer.allocate(16).putLong(high).putLong(low).array();
  }

  public InetAddress host() {
    try {
      return InetAddress.getByAddress(gid());
    } catch (UnknownHostException e) {
      throw new AssertionError("Sixteen bytes are an address", e);
    }
  }

  @Override
  public String toString() {
    return Failures.text(new InetSocketAddress(host(), port));
  }
}
