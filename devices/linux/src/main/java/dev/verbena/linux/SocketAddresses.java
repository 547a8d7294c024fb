package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.verbena.core.Gid;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Java's socket addresses as a {@link SocketName}, for setup calls. It allocates. */
public final class SocketAddresses {
  /** The room that either kind needs. */
  public static final int BYTES = SocketName.BYTES;

  private static final int SCOPE = 24;

  private SocketAddresses() {}

  /** Writes an address into memory that is aligned to 8 bytes. */
  public static void write(MemorySegment memory, InetSocketAddress address) {
    Gid host = Gid.of(address.getAddress());
    if (address.getAddress() instanceof Inet6Address six) {
      int scope = six.isLinkLocalAddress() ? six.getScopeId() : 0;
      SocketName.putIpv6(memory, 0, host.high(), host.low(), address.getPort(), scope);
    } else {
      SocketName.putIpv4(memory, 0, (int) host.low(), address.getPort());
    }
  }

  public static InetSocketAddress read(MemorySegment memory) {
    InetAddress host = new Gid(SocketName.high(memory, 0), SocketName.low(memory, 0)).address();
    if (host instanceof Inet6Address && host.isLinkLocalAddress()) {
      try {
        host = Inet6Address.getByAddress(null, host.getAddress(), memory.get(JAVA_INT, SCOPE));
      } catch (UnknownHostException e) {
        throw new AssertionError("An IPv6 address has 16 bytes", e);
      }
    }
    return new InetSocketAddress(host, SocketName.port(memory, 0));
  }
}
