package dev.verbena.sdp.channel;

import dev.verbena.sdp.stream.Pollable;
import java.nio.channels.SelectableChannel;
import org.jspecify.annotations.Nullable;

/** What a selector watches of one of our channels. What lies behind it changes as that connects. */
final class Readiness extends Pollable {
  /** A channel that has one. */
  interface Owner {
    Readiness readiness();
  }

  private volatile @Nullable Pollable source;
  private volatile int possible;
  private volatile @Nullable SelectableChannel tcp;

  /** From now on these events are a source's. */
  void follow(Pollable next, int events) {
    next.watch(this::signal);
    source = next;
    possible = events;
    signal();
  }

  /** From now on all events are those of a channel of the JDK's. */
  void follow(SelectableChannel channel) {
    possible = 0;
    tcp = channel;
    signal();
  }

  @Nullable SelectableChannel tcp() {
    return tcp;
  }

  @Override
  public int poll(int events) {
    int wanted = events & possible;
    Pollable current = source;
    return wanted == 0 || current == null ? 0 : current.poll(wanted);
  }

  @Override
  public boolean rest(int events) {
    int wanted = events & possible;
    Pollable current = source;
    return wanted == 0 || current == null || current.rest(wanted);
  }
}
