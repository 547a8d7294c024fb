package dev.verbena.sdp.stream;

import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import java.net.InetSocketAddress;
import java.util.List;

/** An open stream, as monitoring shows it. Its bytes, sent and received, include SDP's headers. */
public record StreamInfo(
    InetSocketAddress local, InetSocketAddress remote, String device, long bytes) {
  /** Returns the streams that the program has not closed. */
  public static List<StreamInfo> ofAll() {
    return Closer.unclosed().stream().map(StreamInfo::of).toList();
  }

  private static StreamInfo of(SdpStream stream) {
    Connection connection = stream.connection();
    return new StreamInfo(
        stream.local(),
        stream.remote(),
        connection.domain().device().name(),
        connection.count(Counter.BYTES_SENT)
            + connection.count(Counter.BYTES_RECEIVED)
            + connection.count(Counter.BYTES_READ));
  }
}
