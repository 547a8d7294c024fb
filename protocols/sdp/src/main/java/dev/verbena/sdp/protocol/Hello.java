package dev.verbena.sdp.protocol;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What each end states in its private data: Hello in the request, HelloAck in the acceptance.
 *
 * @param buffers how many receives it has posted
 * @param bufferSize the longest message that each takes, with its header
 */
@SuppressWarnings("ByteBufferBackingArray") // All of its buffers are whole arrays.
public record Hello(int buffers, int bufferSize) {
  /** SDP's InfiniBand service id, less the port. */
  public static final long SERVICE_PREFIX = 0x1_0000;

  private static final int VERSION = 0x22;
  private static final int LEAST_BUFFER_SIZE = 64;

  // Offsets.
  private static final int VERSIONS = 16;
  private static final int IP_VERSION = 17;
  private static final int MAX_ADVERTS = 19;
  private static final int ACK_SIZE = 20;
  private static final int DESIRED_SIZE = 20;
  private static final int LOCAL_SIZE = 24;
  private static final int PORT = 28;
  private static final int SOURCE = 32;
  private static final int DESTINATION = 48;
  private static final int REQUEST_BYTES = 64;
  private static final int ADDRESS_BYTES = 16;

  /** Returns the request that stands in for the connection manager's IP header. */
  public byte[] toRequest(InetSocketAddress from, InetAddress to) {
    ByteBuffer bytes = start(Header.HELLO, REQUEST_BYTES);
    bytes.put(IP_VERSION, (byte) (to instanceof Inet6Address ? 0x60 : 0x40));
    bytes.putInt(DESIRED_SIZE, bufferSize).putInt(LOCAL_SIZE, bufferSize);
    bytes.putShort(PORT, (short) from.getPort());
    putAddress(bytes, SOURCE, from.getAddress());
    putAddress(bytes, DESTINATION, to);
    return bytes.array();
  }

  /** Returns the request less its addresses, which fits behind an IP header that has them. */
  public byte[] toShortRequest(InetSocketAddress from, InetAddress to) {
    return ByteBuffer.wrap(Arrays.copyOf(toRequest(from, to), SOURCE))
        .putInt(Header.LENGTH, SOURCE)
        .array();
  }

  /** Returns the HelloAck, as long as a request since Wireshark expects that. */
  public byte[] toAnswer() {
    return start(Header.HELLO_ACK, REQUEST_BYTES).putInt(ACK_SIZE, bufferSize).array();
  }

  /** Reads a request of either length. */
  public static Hello fromRequest(byte[] privateData) throws Violation {
    return read(privateData, Header.HELLO, LOCAL_SIZE, "its request holds no Hello");
  }

  /** Returns the client's port from a request that {@link #fromRequest} took, or 0. */
  public static int sourcePort(byte[] privateData) {
    return privateData.length < SOURCE ? 0 : ByteBuffer.wrap(privateData).getChar(PORT);
  }

  /** Reads an acceptance. */
  public static Hello fromAnswer(byte[] privateData) throws Violation {
    return read(privateData, Header.HELLO_ACK, ACK_SIZE, "its answer holds no HelloAck");
  }

  private ByteBuffer start(int id, int length) {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    Header.write(bytes, 0, id, buffers, length, 0, 0);
    return bytes.put(VERSIONS, (byte) VERSION).put(MAX_ADVERTS, (byte) 1);
  }

  private static void putAddress(ByteBuffer bytes, int at, InetAddress address) {
    byte[] raw = address.getAddress();
    bytes.put(at + ADDRESS_BYTES - raw.length, raw);
  }

  private static Hello read(byte[] privateData, int id, int sizeAt, String absent)
      throws Violation {
    ByteBuffer bytes = ByteBuffer.wrap(privateData);
    Violation.unless(
        privateData.length >= sizeAt + Integer.BYTES
            && bytes.get(Header.ID) == id
            && bytes.get(VERSIONS) != 0,
        absent);
    int major = (bytes.get(VERSIONS) & 0xff) >> 4;
    Violation.unless(major == VERSION >> 4, "it speaks version " + major + " of SDP, not 2");
    Hello hello = new Hello(bytes.getChar(Header.BUFFERS), bytes.getInt(sizeAt));
    Violation.unless(hello.buffers >= Credits.FOR_DATA, "it posts fewer than three buffers");
    Violation.unless(hello.bufferSize >= LEAST_BUFFER_SIZE, "its buffers are too small");
    return hello;
  }
}
