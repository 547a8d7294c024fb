package dev.verbena.sdp.stream;

import dev.verbena.sdp.protocol.Layout;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketOption;
import java.net.StandardSocketOptions;

/** The sizes that a program has asked for. They count if they are set before connecting. */
public final class Buffers {
  private volatile int receive = Layout.AUTOMATIC;
  private volatile int send = Layout.AUTOMATIC;

  /** Takes note of an option that has been set. */
  public void note(SocketOption<?> option, Object value) {
    if (option == StandardSocketOptions.SO_RCVBUF) {
      receive = (Integer) value;
    } else if (option == StandardSocketOptions.SO_SNDBUF) {
      send = (Integer) value;
    }
  }

  /** Takes note of a socket's size, unless a new socket has the same, and so nobody has set it. */
  public void noteUnlessDefault(SocketOption<Integer> option, int size) throws IOException {
    try (Socket fresh = new Socket()) {
      if (fresh.getOption(option) != size) {
        note(option, size);
      }
    }
  }

  Layout layout() {
    return Layout.of(receive, send);
  }
}
