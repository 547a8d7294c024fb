package dev.verbena.soft;

import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Timer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A listener's clients that have not stated their request, bounded in number and in time. The
 * listener's monitor guards it.
 */
public final class SilentClients<C> {
  private static final int MOST = 1024;

  private final Object guard;
  private final EventLoop loop;
  private final Duration patience;
  private final Consumer<C> close;
  private final Map<C, Timer> oldestFirst = new LinkedHashMap<>();

  /** The consumer closes a client that is dropped, with the guard held. */
  public SilentClients(Object guard, EventLoop loop, Duration patience, Consumer<C> close) {
    this.guard = guard;
    this.loop = loop;
    this.patience = patience;
    this.close = close;
  }

  /** Takes a client. If there is no room the oldest goes, so that none can shut others out. */
  public void add(C client) {
    if (oldestFirst.size() == MOST) {
      drop(oldestFirst.keySet().iterator().next());
    }
    oldestFirst.put(
        client,
        loop.schedule(
            patience,
            () -> {
              synchronized (guard) {
                drop(client);
              }
            }));
  }

  public boolean contains(C client) {
    return oldestFirst.containsKey(client);
  }

  /** Lets go of a client that has spoken, and returns whether it was here. */
  public boolean forget(C client) {
    Timer timer = oldestFirst.remove(client);
    if (timer != null) {
      timer.cancel();
    }
    return timer != null;
  }

  /** Closes a client, if it is here. */
  public void drop(C client) {
    if (forget(client)) {
      close.accept(client);
    }
  }

  public void dropAll() {
    List.copyOf(oldestFirst.keySet()).forEach(this::drop);
  }
}
