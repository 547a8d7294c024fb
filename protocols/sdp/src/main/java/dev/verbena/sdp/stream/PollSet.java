package dev.verbena.sdp.stream;

import dev.verbena.runtime.SpinPolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The SDP sockets that a selector polls beside the kernel's. One that stays quiet is armed and
 * dropped, and comes back with its next signal, so that idle sockets cost a busy one nothing. Only
 * the selecting thread calls it, except where a method says otherwise.
 */
public abstract class PollSet {
  /** One socket's registration. Any thread may run it, to have it polled again. */
  public abstract static class Member implements Runnable {
    private final PollSet set;

    /** Whether the selector is polling it, or is about to. */
    private final AtomicBoolean listed = new AtomicBoolean();

    private int emptyPolls;

    protected Member(PollSet set) {
      this.set = set;
    }

    protected abstract boolean isPolled();

    /** Follows its removal from the set, after {@link #isPolled} has said no. */
    protected void dropped() {}

    /** Reports the events of interest that hold, and returns whether there were any. */
    protected abstract boolean poll();

    /** Does what {@link Pollable#rest} does, for the events of interest. */
    protected abstract boolean rest();

    @Override
    public final void run() {
      if (!listed.get() && !listed.getAndSet(true)) {
        set.add(this);
      }
    }
  }

  private static final int MOST_EMPTY_POLLS = 4096;

  /** While it spins, the kernel is asked this seldom, since that is a system call. */
  private static final int ROUNDS_PER_SYSTEM_CALL = 16;

  private final SpinPolicy spin = Pollable.newSpinPolicy();
  private final List<Member> polled = new ArrayList<>();
  private final List<Member> arriving = new ArrayList<>();
  private volatile boolean anyArriving;
  private volatile boolean sleeping;

  /** Reports the events that the kernel has now. */
  protected abstract void pollKernel() throws IOException;

  /** Ends the current or the next sleep in the kernel. Any thread may call it. */
  protected abstract void wakeKernel();

  /** Returns whether the selection has a reason to return. */
  protected abstract boolean isOver();

  /** Returns whether the selection can take no more events. */
  protected boolean isFull() {
    return false;
  }

  /** Polls each member once. */
  public final void poll() {
    visitAll(false);
  }

  /** Polls the members and the kernel for a short time, while that pays. */
  public final void spin(long timeoutNs) throws IOException {
    if (isEmpty() || isOver()) {
      return;
    }
    spin.begin(timeoutNs);
    for (int round = 1; !isOver() && spin.again(); round++) {
      poll();
      if (round % ROUNDS_PER_SYSTEM_CALL == 0 && !isOver()) {
        pollKernel();
      }
    }
    if (spin.stop()) {
      var _ = spin.paid();
    }
  }

  /** Arms the members, and returns whether it is safe to sleep. {@link #endSleep} must follow. */
  public final boolean beginSleep() {
    visitAll(true);
    sleeping = true;
    return !isOver() && isEmpty();
  }

  public final void endSleep() {
    sleeping = false;
  }

  /** Ends a sleep, if there is one. Any thread may call it. */
  public final void wake() {
    if (sleeping) {
      wakeKernel();
    }
  }

  private boolean isEmpty() {
    return polled.isEmpty() && !anyArriving;
  }

  private void add(Member member) {
    synchronized (arriving) {
      arriving.add(member);
      anyArriving = true;
    }
    wake();
  }

  private void visitAll(boolean beforeSleep) {
    if (anyArriving) {
      takeArrivals();
    }
    for (int i = polled.size() - 1; i >= 0; i--) {
      if (isFull()) {
        // Those that were left out come first the next time.
        Collections.rotate(polled, -(i + 1));
        return;
      } else if (!visit(polled.get(i), beforeSleep)) {
        polled.set(i, polled.getLast());
        polled.removeLast();
      }
    }
  }

  private void takeArrivals() {
    synchronized (arriving) {
      for (int i = 0; i < arriving.size(); i++) {
        polled.add(arriving.get(i));
      }
      arriving.clear();
      anyArriving = false;
    }
  }

  /** Returns whether the member stays. */
  private static boolean visit(Member member, boolean beforeSleep) {
    if (!member.isPolled()) {
      member.listed.set(false);
      member.dropped();
      return false;
    } else if (member.poll()) {
      member.emptyPolls = 0;
      return true;
    } else if (!beforeSleep && ++member.emptyPolls < MOST_EMPTY_POLLS) {
      return true;
    }
    member.emptyPolls = 0;
    member.listed.set(false);
    if (!member.rest()) {
      member.run();
    }
    return false;
  }
}
