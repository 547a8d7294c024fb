package dev.verbena.interop.agent;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A server, or with a host a client, that knows nothing of verbena. */
final class PlainEcho {
  static final int PORT = 7007;
  static final String TEXT = "an unchanged program";

  /** The client goes on until this file exists. */
  static final String STOP = "/dev/shm/stop-echo";

  private PlainEcho() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length == 0) {
      try (ServerSocket listener = new ServerSocket(PORT)) {
        System.out.println("listening");
        try (Socket client = listener.accept()) {
          System.out.println(client.getInputStream().transferTo(client.getOutputStream()));
        }
      }
      return;
    }
    long total = 0;
    try (Socket socket = new Socket(arguments[0], PORT)) {
      socket.setTcpNoDelay(true);
      for (int i = 0; Files.notExists(Path.of(STOP)); i++) {
        byte[] sent = (TEXT + i).repeat(1 << (i % 12)).getBytes(US_ASCII);
        socket.getOutputStream().write(sent);
        if (!Arrays.equals(sent, socket.getInputStream().readNBytes(sent.length))) {
          throw new IOException("Echo " + i + " is wrong");
        }
        total += sent.length;
      }
    }
    System.out.println(total);
  }
}
