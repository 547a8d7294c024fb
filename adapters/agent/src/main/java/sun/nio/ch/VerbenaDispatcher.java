package sun.nio.ch;

import dev.verbena.agent.boot.FastPath;
import dev.verbena.agent.boot.TrackedSocket;
import java.io.FileDescriptor;
import java.io.IOException;
import jdk.internal.vm.annotation.DontInline;

/** The reads, writes and closes of the JDK's sockets: counted on TCP, or diverted once moved. */
class VerbenaDispatcher extends SocketDispatcher {
  static final VerbenaDispatcher INSTANCE = new VerbenaDispatcher();

  VerbenaDispatcher() {}

  @Override
  @DontInline
  int read(FileDescriptor fd, long address, int length) throws IOException {
    TrackedSocket socket = TrackedSocket.find(fd);
    FastPath path = socket == null ? null : socket.path();
    if (path != null) {
      return (int) path.read(address, length);
    }
    int result = super.read(fd, address, length);
    if (socket != null) {
      socket.countRead(result);
    }
    return result;
  }

  @Override
  @DontInline
  long readv(FileDescriptor fd, long vectors, int count) throws IOException {
    TrackedSocket socket = TrackedSocket.find(fd);
    FastPath path = socket == null ? null : socket.path();
    if (path != null) {
      return path.readv(vectors, count);
    }
    long result = super.readv(fd, vectors, count);
    if (socket != null) {
      socket.countRead(result);
    }
    return result;
  }

  @Override
  @DontInline
  int write(FileDescriptor fd, long address, int length) throws IOException {
    TrackedSocket socket = TrackedSocket.find(fd);
    FastPath path = socket == null ? null : socket.path();
    if (path != null) {
      return (int) path.write(address, length);
    }
    int result = super.write(fd, address, length);
    if (socket != null) {
      socket.countWritten(result);
    }
    return result;
  }

  @Override
  @DontInline
  long writev(FileDescriptor fd, long vectors, int count) throws IOException {
    TrackedSocket socket = TrackedSocket.find(fd);
    FastPath path = socket == null ? null : socket.path();
    if (path != null) {
      return path.writev(vectors, count);
    }
    long result = super.writev(fd, vectors, count);
    if (socket != null) {
      socket.countWritten(result);
    }
    return result;
  }

  @Override
  void implPreClose(FileDescriptor fd, long reader, long writer) throws IOException {
    TrackedSocket socket = TrackedSocket.find(fd);
    if (socket != null) {
      socket.end();
    }
    super.implPreClose(fd, reader, writer);
  }

  @Override
  void close(FileDescriptor fd) throws IOException {
    TrackedSocket socket = TrackedSocket.find(fd);
    if (socket != null) {
      socket.close();
    }
    super.close(fd);
  }
}
