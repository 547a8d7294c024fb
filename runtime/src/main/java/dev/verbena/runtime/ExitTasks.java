package dev.verbena.runtime;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What must finish before the JVM exits, such as delivering accepted data. The tasks run side by
 * side. One that throws has its exception printed, since logging stops early in an exit.
 */
public final class ExitTasks {
  // Guarded by the class.
  private static final Set<Runnable> TASKS = new LinkedHashSet<>();
  private static boolean hooked;
  private static volatile boolean exiting;

  private ExitTasks() {}

  /** Adds a task, which must bound its own time. It never runs if the exit has begun. */
  public static synchronized void add(Runnable task) {
    if (!hooked) {
      hooked = true;
      try {
        Runtime.getRuntime().addShutdownHook(new Hook());
      } catch (IllegalStateException _) {
        exiting = true;
      }
    }
    TASKS.add(task);
  }

  public static synchronized void remove(Runnable task) {
    TASKS.remove(task);
  }

  /** After an {@link #add}, returns whether the task may have come too late. */
  public static boolean hasBegun() {
    return exiting;
  }

  /** Tells the user why a task holds the exit up, on the standard error stream. */
  public static void tell(String message) {
    System.err.println("verbena: " + message);
  }

  private static synchronized List<Runnable> begin() {
    exiting = true;
    return List.copyOf(TASKS);
  }

  private static final class Hook extends Thread {
    Hook() {
      super(null, null, "verbena-exit", 0, false);
    }

    @Override
    public void run() {
      for (Thread thread : begin().stream().map(task -> Threads.start(getName(), task)).toList()) {
        Threads.join(thread, Duration.ofDays(1));
      }
    }
  }
}
