package dev.verbena.roce.wire;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What IP addressing puts in front of a request's private data (IBTA annex A11.4). The destination
 * port is the low 16 bits of the service id.
 */
public record IpHeader(InetSocketAddress source, InetAddress destination) {
  public static final int BYTES = 36;

  private static final int ADDRESS_BYTES = 16;

  /** Reads the header at an offset, or returns null if its versions are unknown. */
  public static @Nullable IpHeader read(ByteBuffer body, int at) {
    int ipVersion = Byte.toUnsignedInt(body.get(at + 1)) >> 4;
    if (body.get(at) != 0 || (ipVersion != 4 && ipVersion != 6)) {
      return null;
    }
    int size = ipVersion == 4 ? 4 : ADDRESS_BYTES;
    int port = Short.toUnsignedInt(body.getShort(at + 2));
    return new IpHeader(
        new InetSocketAddress(address(body, at + 20, size), port), address(body, at + BYTES, size));
  }

  /** Writes the header over zeros. */
  public void write(ByteBuffer body, int at) {
    byte[] from = source.getAddress().getAddress();
    byte[] to = destination.getAddress();
    body.put(at + 1, (byte) (to.length == 4 ? 0x40 : 0x60))
        .putShort(at + 2, (short) source.getPort());
    body.put(at + 20 - from.length, from).put(at + BYTES - to.length, to);
  }

  private static InetAddress address(ByteBuffer body, int end, int size) {
    byte[] bytes = new byte[size];
    body.get(end - size, bytes);
    try {
      return InetAddress.getByAddress(bytes);
    } catch (UnknownHostException e) {
      throw new AssertionError("Four or sixteen bytes are an address", e);
    }
  }
}
