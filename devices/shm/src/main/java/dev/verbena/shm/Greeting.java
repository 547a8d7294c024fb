package dev.verbena.shm;

import dev.verbena.core.ConnectionOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A setup message. A request and an acceptance come with the descriptor of the sender's send area.
 *
 * @param kind one of {@link Control}'s setup kinds
 * @param hasMembarrier whether the sender takes part in {@link Membarrier#allProcesses}
 * @param retries how often the sender's messages may wait for a receive
 */
record Greeting(
    byte kind,
    boolean hasMembarrier,
    int retries,
    InetSocketAddress from,
    InetSocketAddress to,
    ByteBuffer privateData) {

  /** Changes with any change to the messages, the send area or the records. */
  private static final int VERSION = 2;

  /** Reads a setup message, or returns null if it is malformed or of another version. */
  static @Nullable Greeting read(ByteBuffer bytes) {
    try {
      byte kind = bytes.get();
      if (bytes.getInt() != VERSION) {
        return null;
      }
      boolean hasMembarrier = bytes.get() != 0;
      int retries = bytes.get() & ConnectionOptions.RETRY_FOREVER;
      InetSocketAddress from = readAddress(bytes);
      InetSocketAddress to = readAddress(bytes);
      ByteBuffer privateData = ByteBuffer.allocate(bytes.remaining()).put(bytes).flip();
      return new Greeting(kind, hasMembarrier, retries, from, to, privateData);
    } catch (BufferUnderflowException | UnknownHostException malformed) {
      return null;
    }
  }

  /** Makes a rejection or a refusal of this request. */
  Greeting answer(byte answer, byte[] reason) {
    return new Greeting(answer, false, 0, to, from, ByteBuffer.wrap(reason));
  }

  ByteBuffer toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(Control.MAX_MESSAGE);
    bytes.put(kind).putInt(VERSION).put((byte) (hasMembarrier ? 1 : 0)).put((byte) retries);
    for (InetSocketAddress address : List.of(from, to)) {
      byte[] host = address.getAddress().getAddress();
      bytes.put((byte) host.length).put(host).putChar((char) address.getPort());
    }
    return bytes.put(privateData.duplicate()).flip();
  }

  private static InetSocketAddress readAddress(ByteBuffer bytes) throws UnknownHostException {
    byte[] host = new byte[Byte.toUnsignedInt(bytes.get())];
    bytes.get(host);
    return new InetSocketAddress(InetAddress.getByAddress(host), bytes.getChar());
  }
}
