package dev.verbena.ibverbs.binding;

import static dev.verbena.ibverbs.binding.Constants.AF_INET;
import static dev.verbena.ibverbs.binding.Constants.AF_INET6;

import dev.verbena.ibverbs.binding.Structs.SockaddrIn;
import dev.verbena.ibverbs.binding.Structs.SockaddrIn6;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Socket addresses to and from C. Both supported processors are little-endian. */
public final class Sockaddr {
  private Sockaddr() {}

  public static long write(Scratch scratch, InetSocketAddress address) {
    ByteBuffer bytes = ByteBuffer.allocate(SockaddrIn6.SIZE);
    byte[] host = address.getAddress().getAddress();
    if (address.getAddress() instanceof Inet6Address six) {
      bytes.putShort(SockaddrIn6.SIN6_PORT, (short) address.getPort());
      bytes.put(SockaddrIn6.SIN6_ADDR, host).order(ByteOrder.nativeOrder());
      bytes.putShort(SockaddrIn.SIN_FAMILY, (short) AF_INET6);
      bytes.putInt(SockaddrIn6.SIN6_SCOPE_ID, six.isLinkLocalAddress() ? six.getScopeId() : 0);
    } else {
      bytes.putShort(SockaddrIn.SIN_PORT, (short) address.getPort());
      bytes.put(SockaddrIn.SIN_ADDR, host).order(ByteOrder.nativeOrder());
      bytes.putShort(SockaddrIn.SIN_FAMILY, (short) AF_INET);
    }
    return scratch.copyOf(bytes.array());
  }

  public static InetSocketAddress read(long address) {
    ByteBuffer bytes = ByteBuffer.wrap(Memory.getBytes(address, SockaddrIn6.SIZE));
    int port = Short.toUnsignedInt(bytes.getShort(SockaddrIn.SIN_PORT));
    boolean six = bytes.order(ByteOrder.nativeOrder()).getShort(SockaddrIn.SIN_FAMILY) == AF_INET6;
    byte[] host = new byte[six ? 16 : 4];
    bytes.get(six ? SockaddrIn6.SIN6_ADDR : SockaddrIn.SIN_ADDR, host);
    try {
      InetAddress plain = InetAddress.getByAddress(host);
      return new InetSocketAddress(
          plain instanceof Inet6Address && plain.isLinkLocalAddress()
              ? Inet6Address.getByAddress(null, host, bytes.getInt(SockaddrIn6.SIN6_SCOPE_ID))
              : plain,
          port);
    } catch (UnknownHostException e) {
      throw new AssertionError("An address has 4 or 16 bytes", e);
    }
  }
}
