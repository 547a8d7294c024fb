package dev.verbena.shm;

import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Epoll;
import dev.verbena.soft.Poller;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The sockets that the progress thread sleeps on, and what it does when each has input. */
final class Sockets implements Poller {
  private final Epoll epoll = new Epoll();
  private final Epoll.Handler dispatch = this::dispatch;
  private @Nullable Runnable[] handlers = new Runnable[64];

  /** Sets a socket's handler. It may run with nothing to read, and once more after the removal. */
  synchronized void watch(int fd, Runnable handler) {
    if (fd >= handlers.length) {
      handlers = Arrays.copyOf(handlers, 2 * fd);
    }
    if (handlers[fd] == null) {
      epoll.add(fd);
    }
    handlers[fd] = handler;
  }

  synchronized void unwatch(int fd) {
    if (fd < handlers.length && handlers[fd] != null) {
      handlers[fd] = null;
      epoll.remove(fd);
    }
  }

  /** Stops watching a socket and closes it. */
  void close(int fd) {
    unwatch(fd);
    Descriptors.close(fd);
  }

  @Override
  public void close() {
    epoll.close();
  }

  @Override
  public void await(int timeoutMs) {
    epoll.await(timeoutMs, dispatch);
  }

  @Override
  public void wake() {
    epoll.wake();
  }

  private void dispatch(int fd) {
    Runnable handler;
    synchronized (this) {
      handler = handlers[fd];
    }
    if (handler != null) {
      handler.run();
    }
  }
}
