package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;

/**
 * Proves that a process holds a socket, without giving the socket away.
 *
 * <p>The proof is an epoll instance. Only a holder can add a socket to one, or change the word that
 * is stored with it, and the entry goes when the socket closes. The kernel shows the entries in
 * {@code fdinfo} to whoever is given the instance.
 */
public final class SocketProof {
  /** A file in a proof, and the word that its holder stored with it. */
  public record Entry(long inode, long device, long word) {}

  private static final int EPOLL_CTL_ADD = 1;
  private static final int EPOLL_CTL_DEL = 2;
  private static final int SOL_SOCKET = 1;
  private static final int SO_PEERNAME = 28;
  private static final int MOST_INFO_BYTES = 4096;

  private SocketProof() {}

  /** Returns a new descriptor that holds a socket and a word. */
  public static int create(int socket, long word) {
    long made = Syscall.EPOLL_CREATE1.call(Descriptors.CLOEXEC, 0, 0);
    int proof = (int) Errno.check(made, "make an epoll instance");
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment event = arena.allocate(Platform.isArm() ? 16 : 12, Long.BYTES);
      event.set(JAVA_LONG_UNALIGNED, event.byteSize() - Long.BYTES, word);
      long result = Syscall.EPOLL_CTL.call(proof, EPOLL_CTL_ADD, socket, event.address(), 0, 0);
      Errno.check(result, "add a socket to an epoll instance");
      return proof;
    } catch (RuntimeException e) {
      Descriptors.close(proof);
      throw e;
    }
  }

  /** Makes every copy of a proof worthless. */
  public static void revoke(int proof, int socket) {
    Syscall.EPOLL_CTL.attempt(proof, EPOLL_CTL_DEL, socket, 0);
  }

  /** Returns the entries of a descriptor, which has none unless it is an epoll instance. */
  public static List<Entry> entries(int proof) throws IOException {
    String info;
    try (FileInputStream in = new FileInputStream("/proc/self/fdinfo/" + proof)) {
      info = new String(in.readNBytes(MOST_INFO_BYTES), US_ASCII);
    }
    List<Entry> entries = new ArrayList<>();
    // Some other kinds of file show a name that their maker chose, so the kind is checked too.
    if (!isEpoll(proof) || info.length() == MOST_INFO_BYTES) {
      return entries;
    }
    for (StringTokenizer lines = new StringTokenizer(info, "\n"); lines.hasMoreTokens(); ) {
      String line = lines.nextToken();
      if (line.startsWith("tfd:")) {
        entries.add(new Entry(field(line, "ino:"), field(line, "sdev:"), field(line, "data:")));
      }
    }
    return entries;
  }

  private static boolean isEpoll(int fd) throws IOException {
    return Files.readSymbolicLink(Path.of("/proc/self/fd/" + fd))
        .toString()
        .equals("anon_inode:[eventpoll]");
  }

  private static long field(String line, String name) throws IOException {
    int at = line.indexOf(name);
    if (at < 0) {
      throw new IOException(
          "This kernel does not show an epoll instance's files, as Linux 4.13 does");
    }
    return Long.parseUnsignedLong(
        new StringTokenizer(line.substring(at + name.length())).nextToken(), 16);
  }

  /** Returns whether the other end of a {@link LocalSocket} is bound to a name. */
  public static boolean isPeerNamed(int socket, String name) {
    try (Arena arena = Arena.ofConfined()) {
      // The family, the zero byte that makes the name abstract, and the name. The kernel refuses to
      // give more bytes than the address has, which tells its length.
      int bytes = 3 + name.length();
      MemorySegment address = arena.allocate(bytes + 1L, 2);
      MemorySegment expected = MemorySegment.ofArray(("\0" + name).getBytes(US_ASCII));
      return !getPeerName(socket, address, arena)
          && getPeerName(socket, address.asSlice(0, bytes), arena)
          && address.asSlice(2, expected.byteSize()).mismatch(expected) < 0;
    }
  }

  private static boolean getPeerName(int socket, MemorySegment address, Arena arena) {
    MemorySegment length = arena.allocateFrom(JAVA_INT, (int) address.byteSize());
    return Syscall.GETSOCKOPT.plain(
            socket, SOL_SOCKET, SO_PEERNAME, address.address(), length.address())
        == 0;
  }
}
