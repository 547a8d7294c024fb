package sun.nio.ch;

import dev.verbena.agent.boot.StrictSocket;
import java.io.FileDescriptor;
import java.io.IOException;
import jdk.internal.vm.annotation.DontInline;

/** The reads, writes and closes of the JDK's sockets under strict rules. */
final class VerbenaStrictDispatcher extends VerbenaDispatcher {
  static final VerbenaStrictDispatcher STRICT = new VerbenaStrictDispatcher();

  private VerbenaStrictDispatcher() {}

  @Override
  @DontInline
  int read(FileDescriptor fd, long address, int length) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    return sdp == null ? super.read(fd, address, length) : (int) sdp.read(address, length);
  }

  @Override
  @DontInline
  long readv(FileDescriptor fd, long vectors, int count) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    return sdp == null ? super.readv(fd, vectors, count) : sdp.readv(vectors, count);
  }

  @Override
  @DontInline
  int write(FileDescriptor fd, long address, int length) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    return sdp == null ? super.write(fd, address, length) : (int) sdp.write(address, length);
  }

  @Override
  @DontInline
  long writev(FileDescriptor fd, long vectors, int count) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    return sdp == null ? super.writev(fd, vectors, count) : sdp.writev(vectors, count);
  }

  @Override
  void close(FileDescriptor fd) throws IOException {
    StrictSocket sdp = StrictSocket.sdp(fd);
    try {
      if (sdp != null) {
        sdp.close();
      }
    } finally {
      super.close(fd);
    }
  }
}
