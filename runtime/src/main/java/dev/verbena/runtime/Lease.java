package dev.verbena.runtime;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Lets application threads keep some work to themselves for as long as they keep coming back, so
 * that the event loop need not be woken for it. It expires one to two periods after the last
 * renewal. A period is half a millisecond at first, and a fifth of that once {@linkplain #shorten
 * shortened}.
 */
public abstract class Lease {
  private static final long PERIOD_NS = 500_000;

  /**
   * Each check takes a core from somebody for some tens of microseconds. So while a lease is held
   * with no break, its period grows to this, as a share of that time.
   */
  private static final long LONGEST_PERIOD_NS = 1_500_000;

  private static final int HELD_PER_PERIOD = 32;
  private static final long SHORT_PERIOD_NS = 100_000;

  /** Where threads queue for cores, one that has not come back is usually still in that queue. */
  private static final long CONTENDED_PERIOD_NS = 10_000_000;

  private static final long STAYS_SHORT_NS = 1_000_000_000;
  private static final long SPARE_CHECKS_NS = 5_000_000;
  private static final Checker CHECKER = new Checker();

  // Only "unchanged for a period" is asked of it, so a lost or late store does no harm.
  private int renewals;
  private volatile boolean listed;
  private volatile long shortUntilNs;

  // The checker's own.
  private int renewalsSeen;
  private long nextCheckNs;
  private long heldSinceNs;

  protected Lease() {}

  /**
   * Runs on the shared loop when renewals have stopped. Checks have then ended, until the next
   * {@link #acquire}. It can come just after a renewal.
   */
  protected abstract void expire();

  /** Returns whether the holder is at work right now, which counts as a renewal. */
  protected abstract boolean isInUse();

  /** Renews the lease, and starts the checks unless they are running. */
  public final void acquire() {
    renew();
    if (!listed) {
      CHECKER.add(this);
    }
  }

  /** Costs a plain store. */
  public final void renew() {
    renewals++;
  }

  /** Says that a peer had to wait for the expiry, so that the next ones come sooner. */
  public final void shorten() {
    shortUntilNs = EventLoop.nowNs() + STAYS_SHORT_NS;
  }

  private long periodNs(long nowNs) {
    if (Contention.isPresent(nowNs)) {
      return CONTENDED_PERIOD_NS;
    } else if (HostLoad.SHARED.isBusy(nowNs)) {
      // A check can then cost the holder its core for a whole time slice.
      return LONGEST_PERIOD_NS;
    }
    return nowNs < shortUntilNs
        ? SHORT_PERIOD_NS
        : Math.clamp((nowNs - heldSinceNs) / HELD_PER_PERIOD, PERIOD_NS, LONGEST_PERIOD_NS);
  }

  /** One timer checks all leases. */
  private static final class Checker implements Runnable {
    private final Timer timer = new Timer(EventLoop.shared(), this);
    private final Queue<Lease> held = new ArrayDeque<>();
    private final Queue<Lease> expired = new ArrayDeque<>();
    private long lastHeldNs;

    void add(Lease lease) {
      long dueNs;
      synchronized (this) {
        if (lease.listed) {
          return;
        }
        long nowNs = EventLoop.nowNs();
        lease.listed = true;
        lease.renewalsSeen = lease.renewals;
        lastHeldNs = lease.heldSinceNs = nowNs;
        dueNs = lease.nextCheckNs = nowNs + lease.periodNs(nowNs);
        held.add(lease);
      }
      timer.fireBy(dueNs);
    }

    @Override
    public void run() {
      timer.fireBy(check(EventLoop.nowNs()));
      for (Lease lease; (lease = expired.poll()) != null; ) {
        lease.expire();
      }
    }

    /** Returns when to check again. */
    private synchronized long check(long nowNs) {
      long dueNs = Timer.UNSET;
      for (int left = held.size(); left > 0; left--) {
        Lease lease = held.remove();
        long periodNs = lease.periodNs(nowNs);
        if (nowNs >= lease.nextCheckNs) {
          int renewals = lease.renewals;
          if (renewals == lease.renewalsSeen && !lease.isInUse()) {
            lease.listed = false;
            expired.add(lease);
            continue;
          }
          lease.renewalsSeen = renewals;
          lease.nextCheckNs = nowNs + periodNs;
        }
        held.add(lease);
        dueNs = Math.min(dueNs, nowNs + periodNs);
      }
      lastHeldNs = held.isEmpty() ? lastHeldNs : nowNs;
      // Checks go on for a while, so that the next holder need not wake this thread.
      return held.isEmpty() && nowNs - lastHeldNs < SPARE_CHECKS_NS
          ? Math.min(dueNs, nowNs + PERIOD_NS)
          : dueNs;
    }
  }
}
