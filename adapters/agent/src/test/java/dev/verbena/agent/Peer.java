package dev.verbena.agent;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One end of a connection, which obeys lines on stdin and answers each with one. */
final class Peer {
  private static final int EXCHANGE_BYTES = 64;

  private final Socket socket;
  private final byte[] bytes = new byte[EXCHANGE_BYTES];

  private Peer(Socket socket) {
    this.socket = socket;
  }

  /** Listens, or connects to the port that it is given. Prints its own port first. */
  public static void main(String[] arguments) throws Exception {
    Socket socket;
    if (arguments.length == 0) {
      try (ServerSocket listener = new ServerSocket(0, 1, Pairs.ANY_PORT.getAddress())) {
        System.out.println(listener.getLocalPort());
        socket = listener.accept();
      }
    } else {
      socket = new Socket(Pairs.ANY_PORT.getAddress(), Integer.parseInt(arguments[0]));
      System.out.println(socket.getLocalPort());
    }
    Peer peer = new Peer(socket);
    for (String line; (line = IO.readln()) != null; ) {
      String[] words = line.split(" ", -1);
      try {
        System.out.println(peer.obey(words[0], words.length > 1 ? Integer.parseInt(words[1]) : 0));
      } catch (IOException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  private Object obey(String command, int count) throws Exception {
    switch (command) {
      case "exchange" -> exchange(count);
      case "write" -> socket.getOutputStream().write(new byte[count]);
      case "stream" -> {
        byte[] block = new byte[64 << 10];
        for (int i = 0; i < count; i++) {
          socket.getOutputStream().write(block);
        }
      }
      case "skip" -> socket.getInputStream().skipNBytes(count);
      case "exchange-and-write" -> {
        exchange(count);
        socket.getOutputStream().write(bytes);
      }
      case "rest-slowly" -> {
        long total = 0;
        byte[] piece = new byte[1024];
        for (int read; (read = socket.getInputStream().read(piece)) > 0; ) {
          total += read;
        }
        return total;
      }
      case "rest" -> {
        return socket.getInputStream().readAllBytes().length;
      }
      case "write-twice" -> {
        socket.getOutputStream().write(bytes);
        socket.getOutputStream().write(bytes);
      }
      case "allocated" -> {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        exchange(count);
        return threads.getCurrentThreadAllocatedBytes() - before;
      }
      case "shared-kb" -> {
        List<String> status = Files.readAllLines(Path.of("/proc/self/status"));
        String line = status.stream().filter(each -> each.startsWith("RssShmem")).findAny().get();
        return line.replaceAll("\\D", "");
      }
      case "close" -> socket.close();
      default -> {
        return Pairs.stat(socket.getLocalPort(), command);
      }
    }
    return "done";
  }

  private void exchange(int count) throws IOException {
    var out = socket.getOutputStream();
    var in = socket.getInputStream();
    for (int i = 0; i < count; i++) {
      bytes[0] = (byte) i;
      out.write(bytes);
      if (in.readNBytes(bytes, 0, EXCHANGE_BYTES) < EXCHANGE_BYTES || bytes[0] != (byte) i) {
        throw new IOException("wrong bytes");
      }
    }
  }
}
