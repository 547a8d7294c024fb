package dev.verbena.cli.rping;

import dev.verbena.cli.support.Failures;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** Reads each buffer that a client offers, and writes it back into the next. */
final class RpingServer {
  private static final RemoteRegion GO_AHEAD = new RemoteRegion(0, 0, 0);

  private final Channel channel;
  private final Region buffer;

  RpingServer(Channel channel) {
    this.channel = channel;
    buffer = channel.connection().domain().allocate(PingText.MOST_SIZE);
  }

  /** Serves one ping and returns its data, or nothing once the client has left. */
  Optional<MemorySegment> serve() throws InterruptedException {
    RemoteRegion source = channel.receive().orElse(null);
    if (source == null) {
      return left();
    } else if (source.size() < 1 || source.size() > buffer.size()) {
      throw channel.stranger("offered a buffer of " + source.size() + " bytes");
    } else if (!channel.read(buffer, source)) {
      return left();
    }
    channel.send(GO_AHEAD);

    MemorySegment data = buffer.memory().asSlice(0, source.size());
    RemoteRegion sink = channel.receive().orElse(null);
    if (sink == null
        || !channel.write(buffer, Math.min(PingText.length(data), sink.size()), sink)) {
      return left();
    }
    channel.send(GO_AHEAD);
    return Optional.of(data);
  }

  /** The protocol has no last message: a client that has had enough disconnects. */
  private Optional<MemorySegment> left() {
    if (channel.connection().failure().isPresent()) {
      throw Failures.ended(channel.connection());
    }
    return Optional.empty();
  }
}
