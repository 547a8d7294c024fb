package dev.verbena.runtime;

import java.time.Duration;

/** Starts the few threads that are not event loops. */
public final class Threads {
  private Threads() {}

  /** Runs a step that blocks, such as a name lookup, on a daemon thread of its own. */
  public static Thread start(String name, Runnable task) {
    return start(name, true, task);
  }

  /** As {@link #start(String, Runnable)}. A thread that is no daemon keeps the JVM running. */
  public static Thread start(String name, boolean daemon, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(daemon);
    thread.start();
    return thread;
  }

  /** Runs a task that mostly waits, such as a handshake, on a virtual thread of its own. */
  public static Thread startVirtual(String name, Runnable task) {
    return Thread.ofVirtual().name(name).start(task);
  }

  /** Waits for a thread to end, and returns whether it has. An interrupt is kept for later. */
  public static boolean join(Thread thread, Duration timeout) {
    long endNs = System.nanoTime() + timeout.toNanos();
    boolean interrupted = false;
    while (true) {
      try {
        boolean ended = thread.join(Duration.ofNanos(endNs - System.nanoTime()));
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
        return ended;
      } catch (InterruptedException _) {
        interrupted = true;
      }
    }
  }
}
