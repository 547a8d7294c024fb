package dev.verbena.iwarp;

import dev.verbena.runtime.EventLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What Linux shows of this process's TCP connections: their descriptors, and which of them wait in
 * vain for their peers' hosts. A paused program's kernel still acknowledges, so this tells a lost
 * host from it. Only Linux shows it; elsewhere TCP's own timeouts end such a connection.
 */
final class TcpTable {
  /** What a connection's last bytes have come to. */
  enum Delivery {
    ACKNOWLEDGED,
    /** They are on their way, or the peer has no room for them. */
    WAITING,
    /** A retransmission or a probe has had no answer. */
    UNANSWERED
  }

  private static final long FRESH_NS = 100_000_000;
  private static final int LOCAL = 1;
  private static final int REMOTE = 2;
  private static final int QUEUES = 4;
  private static final int RETRANSMITS = 6;
  private static final int PROBES = 8;
  private static final int INODE = 9;

  private final Map<List<InetSocketAddress>, Delivery> waiting = new HashMap<>();
  private long staleAtNs;

  /** It reads files, so the event loop must not call it. */
  synchronized Delivery find(InetSocketAddress local, InetSocketAddress remote) {
    long startNs = EventLoop.nowNs();
    if (startNs >= staleAtNs) {
      waiting.clear();
      read(this::note);
      // A long table is read less often.
      long nowNs = EventLoop.nowNs();
      staleAtNs = nowNs + Math.max(FRESH_NS, 20 * (nowNs - startNs));
    }
    return waiting.getOrDefault(List.of(local, remote), Delivery.ACKNOWLEDGED);
  }

  /**
   * Returns the descriptor of one of this process's connections, which the JDK does not tell, or
   * -1. It reads files too.
   */
  static int descriptorOf(InetSocketAddress local, InetSocketAddress remote) throws IOException {
    Set<Path> names = new HashSet<>();
    read(
        row -> {
          if (address(row[LOCAL]).equals(local) && address(row[REMOTE]).equals(remote)) {
            names.add(Path.of("socket:[" + row[INODE] + "]"));
          }
        });
    try (DirectoryStream<Path> links = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      for (Path link : links) {
        try {
          if (names.contains(Files.readSymbolicLink(link))) {
            return Integer.parseInt(link.getFileName().toString());
          }
        } catch (NoSuchFileException _) {
          // Another descriptor was closed meanwhile.
        }
      }
    }
    return -1;
  }

  private static void read(Consumer<String[]> rows) {
    for (String file : List.of("/proc/self/net/tcp", "/proc/self/net/tcp6")) {
      try (Stream<String> lines = Files.lines(Path.of(file))) {
        lines.skip(1).forEach(line -> rows.accept(line.strip().split(" +", -1)));
      } catch (IOException | UncheckedIOException _) {
        // This is not Linux, or it has no IPv6.
      }
    }
  }

  private void note(String[] row) {
    boolean unanswered = Long.parseLong(row[RETRANSMITS], 16) > 0 || !row[PROBES].equals("0");
    if (unanswered || !row[QUEUES].startsWith("00000000:")) {
      waiting.put(
          List.of(address(row[LOCAL]), address(row[REMOTE])),
          unanswered ? Delivery.UNANSWERED : Delivery.WAITING);
    }
  }

  /** The kernel prints an address as 32-bit words in the host's byte order. */
  private static InetSocketAddress address(String text) {
    int colon = text.indexOf(':');
    ByteBuffer host = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at < colon; at += 8) {
      host.putInt(HexFormat.fromHexDigits(text, at, at + 8));
    }
    try {
      return new InetSocketAddress(
          InetAddress.getByAddress(host.array()), Integer.parseInt(text.substring(colon + 1), 16));
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(e);
    }
  }
}
