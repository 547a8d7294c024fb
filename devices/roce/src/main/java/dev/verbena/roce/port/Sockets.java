package dev.verbena.roce.port;

import dev.verbena.linux.Watchlist;
import dev.verbena.soft.Poller;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** What the progress thread sleeps on: the sockets, and alarms that are set without allocating. */
public final class Sockets extends Watchlist implements Poller {
  private static final long UNSET = Long.MAX_VALUE;
  private static final long EPOCH_NS = System.nanoTime();

  // Guarded by the queue.
  private final PriorityQueue<Alarm> alarms =
      new PriorityQueue<>(Comparator.comparingLong(alarm -> alarm.dueNs));
  private long sleepsUntilNs;

  /** Runs a task on the progress thread, once for each time that it is set. */
  public final class Alarm {
    private final Runnable task;
    private volatile long dueNs = UNSET;

    private Alarm(Runnable task) {
      this.task = task;
    }

    /** Has it ring by a time. An earlier setting stands, so most calls cost one comparison. */
    public void ringBy(long timeNs) {
      if (timeNs < dueNs) {
        synchronized (alarms) {
          cancel();
          dueNs = timeNs;
          alarms.add(this);
          if (timeNs < sleepsUntilNs) {
            sleepsUntilNs = 0;
            wake();
          }
        }
      }
    }

    public void cancel() {
      synchronized (alarms) {
        if (dueNs != UNSET) {
          alarms.remove(this);
          dueNs = UNSET;
        }
      }
    }
  }

  /** Returns the time that alarms go by, which is never negative. */
  public static long nowNs() {
    return System.nanoTime() - EPOCH_NS;
  }

  public Alarm newAlarm(Runnable task) {
    return new Alarm(task);
  }

  @Override
  public void await(int timeoutMs) {
    super.await(planSleep(timeoutMs));
    long nowNs = nowNs();
    for (Alarm alarm; (alarm = takeDue(nowNs)) != null; ) {
      alarm.task.run();
    }
  }

  private int planSleep(int timeoutMs) {
    long nowNs = nowNs();
    synchronized (alarms) {
      Alarm first = alarms.peek();
      long limitNs = timeoutMs == FOREVER ? UNSET : nowNs + timeoutMs * 1_000_000L;
      sleepsUntilNs = first == null ? limitNs : Math.min(limitNs, first.dueNs);
      return sleepsUntilNs == UNSET
          ? FOREVER
          : Math.clamp(Math.ceilDiv(sleepsUntilNs - nowNs, 1_000_000), 0, Integer.MAX_VALUE);
    }
  }

  private @Nullable Alarm takeDue(long nowNs) {
    synchronized (alarms) {
      sleepsUntilNs = 0;
      Alarm first = alarms.peek();
      if (first == null || first.dueNs > nowNs) {
        return null;
      }
      first.cancel();
      return first;
    }
  }
}
