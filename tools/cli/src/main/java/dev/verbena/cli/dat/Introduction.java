package dev.verbena.cli.dat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.cli.support.Addresses;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The record that uDAPL's tests swap over TCP, which gives the server's address and adapter. */
final class Introduction {
  static final int PORT = 15828;

  private static final int BYTES = 128;
  private static final Pattern FORM =
      Pattern.compile(
          "\\p{XDigit}+:\\p{XDigit}+:\\p{XDigit}+:(\\p{XDigit}{1,8}):.*", Pattern.DOTALL);

  private Introduction() {}

  /** Listens for clients, without blocking. */
  static ServerSocketChannel listen(int port) throws IOException {
    ServerSocketChannel listener = ServerSocketChannel.open();
    try {
      listener.bind(new InetSocketAddress(port)).configureBlocking(false);
      System.err.println("listening on TCP port " + listener.socket().getLocalPort());
      return listener;
    } catch (BindException e) {
      listener.close();
      throw new IOException(
          "TCP port " + port + " is taken.\nStop the other test, or give both ends a --port.", e);
    }
  }

  static Socket call(InetSocketAddress server) throws IOException {
    Socket socket = new Socket();
    try {
      socket.connect(server, (int) Session.PATIENCE.toMillis());
      return socket;
    } catch (IOException e) {
      socket.close();
      throw new IOException(
          "No server answers at "
              + Addresses.text(server)
              + ": "
              + e.getMessage()
              + ".\nStart it there first, with no -h.",
          e);
    }
  }

  /**
   * The record has room for IPv4 alone. A wildcard stands for the address that the peer reached.
   */
  static void write(Socket socket, InetAddress own, String adapter) throws IOException {
    byte[] address = (own.isAnyLocalAddress() ? socket.getLocalAddress() : own).getAddress();
    int word =
        address.length == Integer.BYTES
            ? ByteBuffer.wrap(address).order(ByteOrder.nativeOrder()).getInt()
            : 0;
    byte[] text = "0000:00000000:00000000:%08x:%.63s".formatted(word, adapter).getBytes(UTF_8);
    socket.getOutputStream().write(Arrays.copyOf(text, BYTES));
  }

  /** Returns the peer's address. */
  static InetAddress read(Socket socket) throws IOException {
    socket.setSoTimeout((int) Session.PATIENCE.toMillis());
    Matcher record =
        FORM.matcher(new String(socket.getInputStream().readNBytes(BYTES), ISO_8859_1));
    if (!record.matches()) {
      throw new IOException(
          "The peer did not introduce itself as uDAPL's tests do.\nSee what it printed, and run the same test at both ends.");
    }
    int word = Integer.parseUnsignedInt(record.group(1), 16);
    return word == 0
        ? socket.getInetAddress()
        : InetAddress.getByAddress(
            ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.nativeOrder()).putInt(word).array());
  }
}
