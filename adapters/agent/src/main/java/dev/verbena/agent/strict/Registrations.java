package dev.verbena.agent.strict;

import static dev.verbena.agent.boot.Watch.EPOLLIN;
import static dev.verbena.agent.boot.Watch.EPOLLOUT;
import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.Watch;
import dev.verbena.sdp.stream.PollSet;
import dev.verbena.sdp.stream.Pollable;
import dev.verbena.sdp.stream.Readiness;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What selectors ask of one socket. They are the kernel's to serve until the socket speaks SDP. Its
 * socket's monitor guards it.
 */
final class Registrations {
  private static final int INPUT = OP_READ | OP_ACCEPT;
  private static final int OUTPUT = OP_WRITE | OP_CONNECT;

  private final int fd;
  private final List<Registration> all = new ArrayList<>();
  private final Readiness readiness = new Readiness();
  private @Nullable Pollable source;
  private int possible;
  private boolean following;

  Registrations(int fd) {
    this.fd = fd;
  }

  /** Sets the epoll events of one selector. */
  void set(Watch watch, int events) {
    Registration registration = find(watch);
    registration.interest =
        ((events & EPOLLIN) != 0 ? INPUT : 0) | ((events & EPOLLOUT) != 0 ? OUTPUT : 0);
    if (source != null) {
      registration.list(source);
    }
  }

  /** From now on the socket's events are a source's, and not the kernel's. */
  void follow(Pollable next, int events) {
    boolean first = source == null;
    source = next;
    possible = events;
    following = false;
    for (Registration registration : all) {
      if (!registration.watch.isClosed()) {
        if (first) {
          // The kernel reports a socket with no connection as hung up.
          JdkCalls.get().epollControl(registration.watch.epoll, Watch.EPOLL_CTL_DEL, fd, 0);
        }
        registration.list(next);
      }
    }
  }

  private Registration find(Watch watch) {
    for (int i = all.size() - 1; i >= 0; i--) {
      Registration registration = all.get(i);
      if (registration.watch == watch) {
        return registration;
      } else if (registration.watch.isClosed()) {
        all.remove(i);
        readiness.unwatch(registration);
      }
    }
    all.add(new Registration(watch));
    return all.getLast();
  }

  private final class Registration implements Runnable {
    final Watch watch;
    volatile int interest;
    private volatile @Nullable Polled member;

    Registration(Watch watch) {
      this.watch = watch;
    }

    /** Only now does the source signal anything, so a socket with no selector pays nothing. */
    void list(Pollable current) {
      if (!following) {
        following = true;
        readiness.follow(current, possible);
      }
      if (member == null) {
        member = new Polled(EpollSelection.of(watch), this);
        readiness.watch(this);
      }
      run();
    }

    /** A selector that asks for nothing, as after a cancel, is left asleep. */
    @Override
    public void run() {
      Polled polled = member;
      if (interest != 0 && polled != null) {
        polled.run();
      }
    }
  }

  private final class Polled extends PollSet.Member {
    private final EpollSelection selection;
    private final Registration registration;

    Polled(EpollSelection selection, Registration registration) {
      super(selection);
      this.selection = selection;
      this.registration = registration;
    }

    /** The selecting thread alone changes the interest, and a close clears it. */
    @Override
    protected boolean isPolled() {
      return registration.interest != 0;
    }

    @Override
    protected boolean poll() {
      int ready = readiness.poll(registration.interest);
      if (ready != 0) {
        selection.report(
            fd, ((ready & INPUT) != 0 ? EPOLLIN : 0) | ((ready & OUTPUT) != 0 ? EPOLLOUT : 0));
      }
      return ready != 0;
    }

    @Override
    protected boolean rest() {
      return readiness.rest(registration.interest);
    }
  }
}
