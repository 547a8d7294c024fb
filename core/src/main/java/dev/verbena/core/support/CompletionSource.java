package dev.verbena.core.support;

import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.spi.AbstractCompletionQueue;
import dev.verbena.runtime.Signal;
import dev.verbena.runtime.SpinPolicy;
import dev.verbena.runtime.WorkSource;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Completion queues as the source of a {@link dev.verbena.runtime.SharedPoller}. A waiting thread
 * sleeps on the queue that last had work. The others are armed when they go quiet, and then cost a
 * poll nothing.
 */
public class CompletionSource implements WorkSource {
  private static final int MOST_EMPTY_POLLS = 1024;

  private final SpinPolicy spin;
  private final Signal noQueue = new Signal();
  private volatile Member[] members = {};
  private volatile @Nullable AbstractCompletionQueue sleepingOn;
  private volatile @Nullable Runnable callback;
  private volatile boolean woken;

  // The polling thread's own.
  private int busiest;

  public CompletionSource(SpinPolicy spin) {
    this.spin = spin;
  }

  /** Takes over a queue's polling and its callback. Any thread may call it. */
  public final synchronized void add(CompletionQueue queue, Consumer<Completion> handler) {
    Member[] more = Arrays.copyOf(members, members.length + 1);
    Member member = new Member((AbstractCompletionQueue) queue, handler);
    more[more.length - 1] = member;
    queue.onReady(member);
    members = more;
    if (more.length > 1) {
      wakeUp();
    }
    noQueue.signalAll();
  }

  @Override
  public boolean poll() {
    Member[] all = members;
    boolean worked = false;
    for (int i = 0; i < all.length; i++) {
      Member member = all[i];
      if (member.armed && i != busiest) {
        continue;
      }
      if (member.queue.poll(Integer.MAX_VALUE, member.handler) > 0) {
        member.emptyPolls = 0;
        busiest = i;
        worked = true;
      } else if (i != busiest && ++member.emptyPolls >= MOST_EMPTY_POLLS) {
        worked |= !member.arm();
      }
    }
    return worked;
  }

  /** Polls the first queue without dispatching, so that a lock need not be taken for nothing. */
  protected final boolean hasCompletions() {
    return members[0].queue.hasCompletions();
  }

  @Override
  public void await(long timeoutNs) {
    Member[] all = members;
    if (all.length == 0) {
      awaitFirstQueue(timeoutNs);
    } else if (!woken && !spin(all, timeoutNs)) {
      sleep(all, timeoutNs);
    }
    if (woken) {
      woken = false;
    }
  }

  @Override
  public final void wakeUp() {
    woken = true;
    AbstractCompletionQueue queue = sleepingOn;
    if (queue != null) {
      queue.wakeUp();
    } else if (members.length == 0) {
      noQueue.signalAll();
    }
  }

  @Override
  public boolean arm(Runnable callback) {
    this.callback = callback;
    for (Member member : members) {
      if (!member.arm()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public final void disarm() {
    callback = null;
    Member[] all = members;
    if (all.length > 0) {
      all[busiest].disarm();
    }
  }

  private boolean spin(Member[] all, long timeoutNs) {
    all[busiest].disarm();
    for (spin.begin(timeoutNs, all[busiest].queue.pollsBySystemCall()); spin.again(); ) {
      if (woken) {
        return spin.paid();
      }
      for (Member member : all) {
        if (!member.armed && member.queue.spinOnce(spin)) {
          return true;
        }
      }
    }
    return false;
  }

  private void sleep(Member[] all, long timeoutNs) {
    for (int i = 0; i < all.length; i++) {
      if (i != busiest && !all[i].arm()) {
        return;
      }
    }
    AbstractCompletionQueue queue = all[busiest].queue;
    sleepingOn = queue;
    try {
      if (!woken) {
        queue.sleep(timeoutNs);
      }
    } finally {
      sleepingOn = null;
    }
  }

  private void awaitFirstQueue(long timeoutNs) {
    try {
      noQueue.await(() -> woken || members.length > 0, timeoutNs);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /** A queue, and its callback. */
  private final class Member implements Runnable {
    final AbstractCompletionQueue queue;
    final Consumer<Completion> handler;
    volatile boolean armed;
    int emptyPolls;

    Member(AbstractCompletionQueue queue, Consumer<Completion> handler) {
      this.queue = queue;
      this.handler = handler;
    }

    boolean arm() {
      emptyPolls = 0;
      if (!armed) {
        armed = true;
        if (!queue.arm()) {
          armed = false;
          return false;
        }
      }
      return true;
    }

    void disarm() {
      if (armed) {
        queue.disarm();
        armed = false;
      }
    }

    @Override
    public void run() {
      armed = false;
      Runnable current = callback;
      if (current != null) {
        current.run();
      } else {
        wakeUp();
      }
    }
  }
}
