package dev.verbena.sdp.stream;

import org.jspecify.annotations.Nullable;

/** What a selector watches of a socket. What lies behind it changes as the socket connects. */
public class Readiness extends Pollable {
  private volatile @Nullable Pollable source;
  private volatile int possible;

  /** From now on these events are a source's. */
  public final void follow(Pollable next, int events) {
    next.watch(this::signal);
    source = next;
    possible = events;
    signal();
  }

  @Override
  public final int poll(int events) {
    int wanted = events & possible;
    Pollable current = source;
    return wanted == 0 || current == null ? 0 : current.poll(wanted);
  }

  @Override
  public final boolean rest(int events) {
    int wanted = events & possible;
    Pollable current = source;
    return wanted == 0 || current == null || current.rest(wanted);
  }
}
