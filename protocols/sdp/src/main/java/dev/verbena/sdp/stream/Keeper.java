package dev.verbena.sdp.stream;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Serves the streams that their programs have left alone, so that data leaves and credits and
 * closes are answered. A stream is either armed, and comes here when its device calls, or is looked
 * at on each tick until its program stops polling it. With all streams armed the thread sleeps.
 */
final class Keeper {
  private static final long TICK_NS = 2_000_000;
  private static final Keeper INSTANCE = new Keeper();

  private List<Session> due = new ArrayList<>();
  private @Nullable Thread thread;
  private boolean idle;

  private Keeper() {}

  /** Has {@link Session#tend} called on the next tick. */
  static void remember(Session session) {
    INSTANCE.add(session);
  }

  private synchronized void add(Session session) {
    due.add(session);
    if (thread == null) {
      thread = Thread.ofPlatform().name("verbena-sdp").daemon().start(this::run);
    } else if (idle) {
      idle = false;
      notifyAll();
    }
  }

  private void run() {
    List<Session> batch = new ArrayList<>();
    while (true) {
      awaitWork();
      LockSupport.parkNanos(TICK_NS);
      batch = swap(batch);
      for (int i = 0; i < batch.size(); i++) {
        batch.get(i).tend();
      }
      batch.clear();
    }
  }

  private synchronized void awaitWork() {
    while (due.isEmpty()) {
      idle = true;
      try {
        wait();
      } catch (InterruptedException _) {
        // Streams depend on this thread for as long as the JVM runs.
      }
    }
  }

  private synchronized List<Session> swap(List<Session> empty) {
    List<Session> full = due;
    due = empty;
    return full;
  }
}
