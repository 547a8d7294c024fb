package dev.verbena.sdp.stream;

import dev.verbena.sdp.protocol.Layout;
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

  Layout layout() {
    return Layout.of(receive, send);
  }
}
