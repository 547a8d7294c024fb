package dev.verbena.soft;

import dev.verbena.core.spi.AbstractSharedReceiveQueue;
import dev.verbena.core.spi.ReceiveRequest;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;

/**
 * A pool of receives. Each is on one list at a time, linked by index: free, posted, or finished on
 * some connection. The lock here is taken inside a connection's, never around it.
 */
final class SoftSharedReceiveQueue extends AbstractSharedReceiveQueue {
  static final int NONE = -1;

  private final BiasedLock lock;
  private final ReceiveSlot[] slots;
  private final int[] next;
  private final Queue<SharedReceives> starved = new ArrayDeque<>();
  private int firstFree;
  private int firstPosted = NONE;
  private int lastPosted = NONE;
  private int posted;
  private int lowMark;

  SoftSharedReceiveQueue(SoftDomain domain, BiasedLock lock, int depth, int maxPieces) {
    super(domain, depth, maxPieces);
    this.lock = lock;
    slots = new ReceiveSlot[depth];
    Arrays.setAll(slots, _ -> new ReceiveSlot(maxPieces));
    next = new int[depth];
    Arrays.setAll(next, index -> index + 1 < depth ? index + 1 : NONE);
  }

  @Override
  protected boolean postReceive(ReceiveRequest request) {
    lock.lock();
    try {
      if (firstFree == NONE) {
        return false;
      }
      add(request);
      wakeStarved();
      return true;
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected int postReceives(ReceiveRequest request, int count, long stride) {
    lock.lock();
    try {
      int added = 0;
      for (; added < count && firstFree != NONE; added++) {
        add(request);
        request.advance(stride);
      }
      if (added != 0) {
        wakeStarved();
      }
      return added;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void submitReceives() {}

  @Override
  protected void setLowMark(int receives) {
    lock.lockAsGuest();
    lowMark = receives;
    lock.unlock();
  }

  @Override
  protected void release() {}

  /** Returns the oldest posted receive, or NONE after arranging to wake the taker for the next. */
  int take(SharedReceives taker) {
    lock.lock();
    try {
      if (posted == 0) {
        if (!taker.isStarved) {
          taker.isStarved = true;
          starved.add(taker);
        }
        return NONE;
      }
      int index = firstPosted;
      firstPosted = next[index];
      if (--posted < lowMark) {
        lowMark = 0;
        receivesLow();
      }
      return index;
    } finally {
      lock.unlock();
    }
  }

  void giveBack(int index) {
    lock.lock();
    next[index] = firstFree;
    firstFree = index;
    lock.unlock();
  }

  void forget(SharedReceives taker) {
    lock.lockAsGuest();
    if (taker.isStarved) {
      taker.isStarved = false;
      starved.remove(taker);
    }
    lock.unlock();
  }

  ReceiveSlot slot(int index) {
    return slots[index];
  }

  /** Links two receives that the caller has taken. */
  void link(int index, int following) {
    next[index] = following;
  }

  int next(int index) {
    return next[index];
  }

  private void add(ReceiveRequest request) {
    int index = firstFree;
    firstFree = next[index];
    slots[index].keep(request);
    if (posted++ == 0) {
      firstPosted = index;
    } else {
      next[lastPosted] = index;
    }
    lastPosted = index;
  }

  private void wakeStarved() {
    for (SharedReceives waiter; (waiter = starved.poll()) != null; ) {
      waiter.isStarved = false;
      waiter.wake();
    }
  }
}
