package dev.verbena.ibverbs;

import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Epoll;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** A device's one thread. It sleeps until a descriptor, a task or its duty needs it. */
final class EventLoop implements AutoCloseable {
  static final System.Logger LOG = System.getLogger("dev.verbena.ibverbs");

  /** The thread may be in a user's callback that waits for the very thread that closes. */
  private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(5);

  private record Watch(int descriptor, Runnable onReadable) {}

  private final Epoll epoll = new Epoll();
  private final List<Watch> watches = new ArrayList<>();
  private final Epoll.Handler dispatcher = this::dispatch;

  /** A connection adds at most a few tasks in its life, which bounds the queue. */
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  private volatile boolean stopped;
  private @Nullable Thread thread;

  /** Makes a descriptor non-blocking and watches it. Call it before the start. */
  void watch(int descriptor, Runnable onReadable) {
    Descriptors.setNonBlocking(descriptor);
    epoll.add(descriptor);
    watches.add(new Watch(descriptor, onReadable));
  }

  void forget(int descriptor) {
    epoll.remove(descriptor);
  }

  /**
   * Starts the thread.
   *
   * @param duty runs after each wait, and returns the longest next wait in milliseconds, or -1
   * @param used what the thread holds until it ends
   */
  void start(String name, IntSupplier duty, Handle... used) {
    Handle all = Handle.holding(used);
    thread =
        Thread.ofPlatform()
            .name(name)
            .daemon()
            .start(
                () -> {
                  try (all;
                      epoll) {
                    run(duty);
                  }
                });
  }

  void execute(Runnable task) {
    tasks.add(task);
    wake();
  }

  void wake() {
    epoll.wake();
  }

  @Override
  public void close() {
    stopped = true;
    wake();
    if (thread == null) {
      epoll.close();
    } else if (thread != Thread.currentThread()) {
      boolean interrupted = Thread.interrupted();
      try {
        thread.join(JOIN_TIMEOUT);
      } catch (InterruptedException e) {
        interrupted = true;
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void run(IntSupplier duty) {
    int timeoutMs = -1;
    while (!stopped) {
      try {
        epoll.await(timeoutMs, dispatcher);
        for (Runnable task; (task = tasks.poll()) != null; ) {
          task.run();
        }
        timeoutMs = duty.getAsInt();
      } catch (RuntimeException e) {
        LOG.log(Level.ERROR, "The device's thread could not handle an event", e);
        timeoutMs = 1;
      }
    }
  }

  private void dispatch(int descriptor) {
    for (int i = 0; i < watches.size(); i++) {
      if (watches.get(i).descriptor == descriptor) {
        watches.get(i).onReadable.run();
      }
    }
  }
}
