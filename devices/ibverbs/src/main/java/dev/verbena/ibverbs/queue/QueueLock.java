package dev.verbena.ibverbs.queue;

import dev.verbena.runtime.Backoff;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The lock of a queue. The queue's one user nearly always finds it free, and pays one atomic
 * instruction; it keeps out a thread that ends or closes the queue, which would otherwise free C
 * memory under a running call. Nobody waits for anything while holding it. Not reentrant.
 */
public final class QueueLock {
  private static final VarHandle LOCKED = field("locked", boolean.class);
  private static final VarHandle WAITERS = field("waiters", int.class);

  @SuppressWarnings("unused") // Used through LOCKED.
  private volatile boolean locked;

  private volatile int waiters;

  public void lock() {
    // Giving way to waiters keeps a spinning poller from starving them.
    if (waiters != 0 || !LOCKED.compareAndSet(this, false, true)) {
      lockSlowly();
    }
  }

  public void unlock() {
    LOCKED.setRelease(this, false);
  }

  private void lockSlowly() {
    WAITERS.getAndAdd(this, 1);
    int round = 0;
    do {
      round = Backoff.pause(round);
    } while (!LOCKED.compareAndSet(this, false, true));
    WAITERS.getAndAdd(this, -1);
  }

  private static VarHandle field(String name, Class<?> type) {
    try {
      return MethodHandles.lookup().findVarHandle(QueueLock.class, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}
