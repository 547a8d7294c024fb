package dev.verbena.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a native tool's server and then its client, which meet at a TCP port on loopback. */
final class NativePair {
  private static final String LISTEN = "0A";

  private NativePair() {}

  /** Returns what the client printed. The commands are words with single spaces between. */
  static String run(
      Map<String, String> environment, IntFunction<String> server, IntFunction<String> client)
      throws IOException, InterruptedException {
    int port = freePort();
    try (Child serving = new Child(words(server.apply(port)), environment)) {
      serving.await(() -> listens(port));
      try (Child asking = new Child(words(client.apply(port)), environment)) {
        return asking.finish();
      }
    }
  }

  static List<String> words(String command) {
    return List.of(command.split(" "));
  }

  /** Returns the number in a pattern's first group. */
  static double number(Pattern pattern, String output) throws IOException {
    Matcher found = pattern.matcher(output);
    if (!found.find()) {
      throw new IOException("its output has no figure where one was expected: " + output.strip());
    }
    return Double.parseDouble(found.group(1));
  }

  /** Returns how many operations take so many seconds. */
  static long iterations(long perSecond, double seconds) {
    return Math.max(10, Math.round((double) perSecond * seconds));
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Asks the kernel, because these servers would take a trial connection for their client. */
  private static boolean listens(int port) throws IOException {
    Pattern entry = Pattern.compile(":%04X [0-9A-F]+:0000 %s ".formatted(port, LISTEN));
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      if (Files.exists(table) && entry.matcher(Files.readString(table)).find()) {
        return true;
      }
    }
    return false;
  }
}
