package dev.verbena.cli.rping;

import dev.verbena.cli.support.Failures;
import dev.verbena.core.Access;
import dev.verbena.core.Region;
import java.lang.foreign.MemorySegment;

/** Offers a buffer for the server to read, then another for it to write the same bytes into. */
final class RpingClient {
  private final Channel channel;
  private final Region source;
  private final Region sink;

  RpingClient(Channel channel, long size) {
    this.channel = channel;
    source = channel.connection().domain().allocate(size, Access.REMOTE_READ);
    sink = channel.connection().domain().allocate(size, Access.REMOTE_WRITE);
  }

  /** Makes one ping, checks what came back and returns it. */
  MemorySegment ping(long number) throws InterruptedException {
    PingText.fill(source.memory(), number);
    offer(source);
    offer(sink);
    long wrong = source.memory().mismatch(sink.memory());
    if (wrong >= 0) {
      throw Failures.corrupt("ping " + number + " came back different at byte " + wrong);
    }
    return sink.memory();
  }

  private void offer(Region buffer) throws InterruptedException {
    channel.send(buffer.remote());
    if (channel.receive().isEmpty()) {
      throw Failures.ended(channel.connection());
    }
  }
}
