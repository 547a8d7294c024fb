package sun.nio.ch;

import dev.verbena.agent.boot.StrictSocket;
import dev.verbena.agent.boot.TrackedSocket;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import jdk.internal.vm.annotation.DontInline;

/**
 * What the JDK's socket classes call under strict rules. Only channels use the forms that take a
 * protocol family.
 */
final class VerbenaStrictCalls extends VerbenaSocketCalls {
  private VerbenaStrictCalls() {}

  static NativeDispatcher nd() {
    return VerbenaStrictDispatcher.STRICT;
  }

  static FileDescriptor serverSocket() {
    return asListener(Net.serverSocket(), false);
  }

  static FileDescriptor serverSocket(ProtocolFamily family) {
    return asListener(Net.serverSocket(family), true);
  }

  static void bind(FileDescriptor fd, InetAddress address, int port) throws IOException {
    bind(Net.UNSPEC, fd, address, port);
  }

  static void bind(ProtocolFamily family, FileDescriptor fd, InetAddress address, int port)
      throws IOException {
    if (!StrictSocket.of(fd).bind(new InetSocketAddress(address, port))) {
      Net.bind(family, fd, address, port);
    }
  }

  static void listen(FileDescriptor fd, int backlog) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    if (sdp == null) {
      Net.listen(fd, backlog);
    } else {
      sdp.listen(backlog);
    }
  }

  static int accept(FileDescriptor listener, FileDescriptor fd, InetSocketAddress[] peer)
      throws IOException {
    StrictSocket sdp = StrictSocket.sdp(listener);
    if (sdp == null) {
      return VerbenaSocketCalls.accept(listener, fd, peer);
    } else if (!sdp.hasArrival()) {
      return IOStatus.UNAVAILABLE;
    }
    // First, so that at the limit on descriptors the connection stays in the backlog.
    IOUtil.setfdVal(fd, IOUtil.fdVal(Net.socket()));
    InetSocketAddress remote = null;
    try {
      remote = sdp.accept(StrictSocket.of(fd));
    } finally {
      if (remote == null) {
        nd().close(fd);
      }
    }
    if (remote == null) {
      return IOStatus.UNAVAILABLE;
    }
    peer[0] = remote;
    return 1;
  }

  static int connect(FileDescriptor fd, InetAddress address, int port) throws IOException {
    return StrictSocket.of(fd).connect(new InetSocketAddress(address, port))
        ? IOStatus.UNAVAILABLE
        : VerbenaSocketCalls.connect(fd, address, port);
  }

  static int connect(ProtocolFamily family, FileDescriptor fd, SocketAddress address)
      throws IOException {
    StrictSocket socket = StrictSocket.of(fd);
    socket.ofChannel = true;
    return socket.connect((InetSocketAddress) address)
        ? IOStatus.UNAVAILABLE
        : VerbenaSocketCalls.connect(family, fd, address);
  }

  static boolean pollConnectNow(FileDescriptor fd) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    return sdp == null ? Net.pollConnectNow(fd) : sdp.finishConnect();
  }

  static InetSocketAddress localAddress(FileDescriptor fd) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    return sdp == null ? Net.localAddress(fd) : sdp.localAddress();
  }

  static int available(FileDescriptor fd) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    return sdp == null ? VerbenaSocketCalls.available(fd) : sdp.available();
  }

  static void shutdown(FileDescriptor fd, int how) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    if (sdp == null) {
      VerbenaSocketCalls.shutdown(fd, how);
    } else {
      sdp.shutdown(how != Net.SHUT_WR, how != Net.SHUT_RD);
    }
  }

  static int sendOOB(FileDescriptor fd, byte data) throws IOException {
    if (StrictSocket.sdp(fd) != null) {
      throw new SocketException("Urgent data not supported");
    }
    return VerbenaSocketCalls.sendOOB(fd, data);
  }

  static long transferTo(
      FileDispatcher files,
      FileDescriptor file,
      long position,
      long count,
      FileDescriptor target,
      boolean append) {
    return StrictSocket.sdp(target) != null
        ? IOStatus.UNSUPPORTED_CASE
        : VerbenaSocketCalls.transferTo(files, file, position, count, target, append);
  }

  @DontInline
  static int poll(FileDescriptor fd, int events, long timeoutMs) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    if (sdp == null) {
      return VerbenaSocketCalls.poll(fd, events, timeoutMs);
    }
    sdp.await(events, timeoutMs < 0 ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(timeoutMs));
    return events;
  }

  @DontInline
  static void poll(int fd, int events, long timeoutNs, BooleanSupplier isOpen) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(TrackedSocket.ALL.get(fd));
    if (sdp == null) {
      VerbenaSocketCalls.poll(fd, events, timeoutNs, isOpen);
    } else {
      sdp.await(events, timeoutNs == 0 ? Long.MAX_VALUE : timeoutNs);
    }
  }

  /** No thread of an SDP socket's is in the kernel, where the JDK would signal it. */
  static void preClose(NativeDispatcher nd, FileDescriptor fd, long reader, long writer)
      throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    if (sdp == null) {
      nd.preClose(fd, reader, writer);
    } else {
      sdp.close();
    }
  }

  static void setSocketOption(FileDescriptor fd, SocketOption<?> name, Object value)
      throws IOException {
    setSocketOption(fd, Net.UNSPEC, name, value);
  }

  static void setSocketOption(
      FileDescriptor fd, ProtocolFamily family, SocketOption<?> name, Object value)
      throws IOException {
    VerbenaSocketCalls.setSocketOption(fd, family, name, value);
    StrictSocket.of(fd).noteOption(name, value);
  }

  private static FileDescriptor asListener(FileDescriptor fd, boolean ofChannel) {
    StrictSocket socket = StrictSocket.of(fd);
    socket.listener = true;
    socket.ofChannel = ofChannel;
    return fd;
  }
}
