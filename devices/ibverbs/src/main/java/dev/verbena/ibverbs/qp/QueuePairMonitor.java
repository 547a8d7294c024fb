package dev.verbena.ibverbs.qp;

import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Timer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Does for a device's queue pairs what must happen even if the program never polls: it finishes
 * those that are ending, and notices failed sends.
 *
 * <p>A failed send may show nowhere but in the completion queue, and arming that would cost the
 * program its interrupts. So the monitor makes rounds while sends are under way, looks only at
 * queues that have stood still since the last round, and sleeps when there are none.
 */
public final class QueuePairMonitor {
  private static final long ROUND_NS = 50_000_000;
  private static final long RETRY_NS = 1_000_000;

  private final Timer nextRound;
  private final Timer nextFinish;
  private final Set<QueuePairOwner> owners = ConcurrentHashMap.newKeySet();
  private final Set<QueuePairOwner> ending = ConcurrentHashMap.newKeySet();
  private volatile boolean onRounds;

  public QueuePairMonitor(EventLoop loop) {
    nextRound = new Timer(loop, this::makeRounds);
    nextFinish = new Timer(loop, this::finishEnding);
  }

  void add(QueuePairOwner owner) {
    owners.add(owner);
  }

  void remove(QueuePairOwner owner) {
    owners.remove(owner);
  }

  public void forEach(Consumer<QueuePairOwner> action) {
    owners.forEach(action);
  }

  void finishSoon(QueuePairOwner owner) {
    ending.add(owner);
    nextFinish.fireWithin(0);
  }

  /** Says that sends are under way. The caller holds their lock, which a last round takes too. */
  public void alert() {
    if (!onRounds) {
      onRounds = true;
      nextRound.fireWithin(ROUND_NS);
    }
  }

  /** Tries again until each has finished. */
  private void finishEnding() {
    try {
      ending.removeIf(QueuePairOwner::tryFinish);
    } finally {
      if (!ending.isEmpty()) {
        nextFinish.fireWithin(RETRY_NS);
      }
    }
  }

  private void makeRounds() {
    if (!round()) {
      onRounds = false;
      // A send may have slipped in behind the round and found no need to alert.
      if (!round()) {
        return;
      }
      onRounds = true;
    }
    nextRound.fireWithin(ROUND_NS);
  }

  private boolean round() {
    boolean busy = false;
    for (QueuePairOwner owner : owners) {
      busy |= owner.queuePair().sends().inspect();
    }
    return busy;
  }
}
