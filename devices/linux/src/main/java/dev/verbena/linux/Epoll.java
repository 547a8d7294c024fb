package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Waits for descriptors to become readable, level-triggered. One thread waits; any may add, remove
 * and wake, until the close.
 */
public final class Epoll implements AutoCloseable {
  /** Told of each ready descriptor. */
  public interface Handler {
    void ready(int fd);
  }

  private static final int ADD = 1;
  private static final int DELETE = 2;
  private static final int EPOLLIN = 1;
  private static final int MAX_EVENTS = 64;

  // struct epoll_event is packed on x86-64 alone.
  private static final int EVENT_BYTES = Platform.isArm() ? 16 : 12;
  private static final int EVENT_DATA = EVENT_BYTES - Long.BYTES;

  private static final MemorySegment ONE = Arena.global().allocateFrom(JAVA_LONG, 1);

  private final int epoll;
  private final int alarm;
  private final MemorySegment events = Arena.ofAuto().allocate((long) MAX_EVENTS * EVENT_BYTES, 8);
  private final MemorySegment alarmCount = Arena.ofAuto().allocate(JAVA_LONG);
  private final MemorySegment added = Arena.ofAuto().allocate(EVENT_BYTES, 8);
  private boolean closed;

  public Epoll() {
    long made = Syscall.EPOLL_CREATE1.call(Descriptors.CLOEXEC, 0, 0);
    epoll = (int) Errno.check(made, "make an epoll instance");
    made = Syscall.EVENTFD2.call(0, Descriptors.CLOEXEC | Descriptors.NONBLOCK, 0);
    if (made < 0) {
      Descriptors.close(epoll);
    }
    alarm = (int) Errno.check(made, "make an eventfd");
    add(alarm);
  }

  /** Returns a descriptor that is readable while any that this watches is. */
  public int descriptor() {
    return epoll;
  }

  /** Watches for input, an error or a hang-up. */
  public void add(int fd) {
    synchronized (added) {
      added.set(JAVA_INT, 0, EPOLLIN);
      added.set(JAVA_INT, EVENT_DATA, fd);
      long result = Syscall.EPOLL_CTL.retrying(epoll, ADD, fd, added.address());
      Errno.check(result, "watch a descriptor");
    }
  }

  /** Stops watching. A wait that is under way may still report the descriptor once. */
  public void remove(int fd) {
    Syscall.EPOLL_CTL.attempt(epoll, DELETE, fd, 0);
  }

  /** Waits at most {@code timeoutMs}, or with -1 until something is ready or {@link #wake}. */
  public void await(int timeoutMs, Handler handler) {
    long count = Syscall.EPOLL_PWAIT.retrying(epoll, events.address(), MAX_EVENTS, timeoutMs);
    if (count != -Errno.EINTR) {
      Errno.check(count, "wait for descriptors");
    }
    for (long i = 0; i < count; i++) {
      int fd = events.get(JAVA_INT, i * EVENT_BYTES + EVENT_DATA);
      if (fd == alarm) {
        Syscall.READ.attempt(alarm, alarmCount.address(), Long.BYTES, 0);
      } else {
        handler.ready(fd);
      }
    }
  }

  /** Ends the current or the next wait. Does nothing after the close. */
  public synchronized void wake() {
    if (!closed) {
      Syscall.WRITE.attempt(alarm, ONE.address(), Long.BYTES, 0);
    }
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      Descriptors.close(alarm);
      Descriptors.close(epoll);
    }
  }
}
