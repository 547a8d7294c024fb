package dev.verbena.ibverbs;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Does for a device's queue pairs what must happen even if the program never polls: it finishes
 * those that are ending, and notices failed sends.
 *
 * <p>A failed send may show nowhere but in the completion queue, and arming that would cost the
 * program its interrupts. So the watchman makes rounds while sends are under way, looks only at
 * queues that have stood still since the last round, and sleeps when there are none.
 */
final class Watchman {
  private static final int ROUND_MS = 50;

  private final EventLoop loop;
  private final Set<Lifetime> owners = ConcurrentHashMap.newKeySet();
  private final Set<Lifetime> ending = ConcurrentHashMap.newKeySet();
  private volatile boolean onRounds;
  private long lastRoundNs = System.nanoTime();

  Watchman(EventLoop loop) {
    this.loop = loop;
  }

  void add(Lifetime owner) {
    owners.add(owner);
  }

  void remove(Lifetime owner) {
    owners.remove(owner);
  }

  void forEach(Consumer<Lifetime> action) {
    owners.forEach(action);
  }

  void finishSoon(Lifetime owner) {
    ending.add(owner);
    loop.wake();
  }

  /** Says that sends are under way. The caller holds their gate, which a last round takes too. */
  void alert() {
    if (!onRounds) {
      onRounds = true;
      loop.wake();
    }
  }

  /** Does what is due, and returns the milliseconds until more is, or -1. */
  int run() {
    if (!ending.isEmpty()) {
      ending.removeIf(Lifetime::tryFinish);
    }
    if (onRounds && System.nanoTime() - lastRoundNs >= TimeUnit.MILLISECONDS.toNanos(ROUND_MS)) {
      lastRoundNs = System.nanoTime();
      if (!round()) {
        onRounds = false;
        // A send may have slipped in behind the round and found no need to alert.
        if (round()) {
          onRounds = true;
        }
      }
    }
    if (!ending.isEmpty()) {
      return 1;
    }
    return onRounds ? ROUND_MS : -1;
  }

  private boolean round() {
    boolean busy = false;
    for (Lifetime owner : owners) {
      busy |= owner.queuePair().sends().inspect();
    }
    return busy;
  }
}
