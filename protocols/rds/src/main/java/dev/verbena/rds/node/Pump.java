package dev.verbena.rds.node;

import dev.verbena.core.support.Spin;
import java.io.IOException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Keeps a node going. A thread that waits on a socket polls the device itself for a while, and the
 * node's own thread then stays away from the lock. When nobody polls, that thread takes over.
 */
public final class Pump {
  static final long TICK_NS = 1_000_000;

  private static final System.Logger LOG = System.getLogger("dev.verbena.rds");

  /**
   * Longer than a sleeping peer takes to answer, or two ends would keep each other falling asleep.
   */
  private static final long SPIN_NS = Spin.PAYS ? 300_000 : 0;

  private static final int TRIES_BEFORE_PARKING = 64;

  private final Node node;
  private final ReentrantLock lock = new ReentrantLock();
  private final Spin spin = new Spin();
  private final Thread thread;

  /** A waiting thread has polled since the node's thread last looked. */
  private volatile boolean attended;

  /** That thread has gone to sleep, so the node's must take over now. */
  private volatile boolean handedOver;

  /** The node's thread sleeps until an arrival, which a thread that polls would take from it. */
  private volatile boolean resting;

  private volatile boolean tickDue;
  private volatile boolean stopped;

  Pump(Node node) {
    this.node = node;
    thread = Thread.ofPlatform().daemon().name("verbena-rds").unstarted(this::run);
  }

  public void lock() {
    for (int i = 0; i < TRIES_BEFORE_PARKING; i++) {
      if (lock.tryLock()) {
        return;
      }
      Thread.onSpinWait();
    }
    lock.lock();
  }

  public void unlock() {
    lock.unlock();
  }

  public Condition newCondition() {
    return lock.newCondition();
  }

  public Thread thread() {
    return thread;
  }

  /** Asks for a tick soon. Any thread may call it, with or without the lock. */
  public void wake() {
    tickDue = true;
    node.carrier().wake();
  }

  /** Does the node's work once, for a thread that holds the lock and will not wait. */
  public void poll() {
    if (!node.carrier().anyThreadCanPoll()) {
      return;
    }
    node.carrier().poll();
    if (tickDue) {
      tickDue = false;
      node.tick();
    }
  }

  /** Waits, with the lock held before and after, and returns whether the condition came true. */
  public boolean await(BooleanSupplier ready, Condition changed, long timeoutNs)
      throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    long start = System.nanoTime();
    if (node.carrier().anyThreadCanPoll() && spin(ready, start, Math.min(SPIN_NS, timeoutNs))) {
      return true;
    }
    while (!ready.getAsBoolean()) {
      long leftNs = timeoutNs - (System.nanoTime() - start);
      if (leftNs <= 0) {
        return false;
      }
      changed.awaitNanos(leftNs);
    }
    return true;
  }

  void start() {
    thread.start();
  }

  void stop() {
    stopped = true;
    wake();
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException _) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean spin(BooleanSupplier ready, long start, long spinNs) {
    if (!attended) {
      attended = true;
    }
    if (resting) {
      resting = false;
      node.carrier().wake();
    }
    for (int round = 1; !ready.getAsBoolean(); round++) {
      if (spin.isTurnOver(round)) {
        if (System.nanoTime() - start >= spinNs) {
          attended = false;
          handedOver = true;
          wake();
          return false;
        }
        unlock();
        spin.letOthersRun();
        lock();
      }
      poll();
    }
    return true;
  }

  private void run() {
    long awayUntil = System.nanoTime();
    while (!stopped) {
      try {
        long now = System.nanoTime();
        if (handedOver) {
          handedOver = false;
          awayUntil = now;
        } else if (attended) {
          attended = false;
          tickDue = true;
          awayUntil = now + TICK_NS;
        }
        // An early wake-up says nothing of whether the polling has stopped.
        node.carrier().sleep(awayUntil - now > 0 ? awayUntil - now : work());
      } catch (IOException | RuntimeException e) {
        LOG.log(System.Logger.Level.ERROR, "The thread of an RDS node failed, and goes on", e);
        LockSupport.parkNanos(100 * TICK_NS);
      }
    }
  }

  /** Returns how long to sleep. */
  private long work() {
    lock();
    try {
      tickDue = false;
      boolean busy = node.carrier().poll();
      long pause = node.tick();
      boolean idle = !busy && node.carrier().arm();
      resting = idle;
      // Waiting for the lock may have used up the wake-up that came with a stop.
      return idle && !stopped ? pause : 0;
    } finally {
      unlock();
    }
  }
}
