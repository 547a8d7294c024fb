package dev.verbena.harness.cards;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/** An object that a program holds a pointer to. C destroys none that another was made from. */
class Resource {
  private static final Map<Long, Resource> LIVE = new HashMap<>();
  private static final Condition ACKNOWLEDGED = Fabric.LOCK.newCondition();
  private static final int PAGE = 4096;

  final Fabric fabric;
  final long address;
  private final List<Resource> parents = new ArrayList<>();
  private final long pinned;
  private int users;
  private int unacknowledged;

  Resource(Fabric fabric, int size, long pinnedBytes, @Nullable Resource... parents) {
    this.fabric = fabric;
    pinned = Math.ceilDiv(pinnedBytes, PAGE) * PAGE;
    fabric.pin(pinned);
    address = Native.allocate(size);
    for (Resource parent : parents) {
      if (parent != null) {
        use(parent);
      }
    }
    LIVE.put(address, this);
  }

  static <T extends Resource> T at(long address, Class<T> type) {
    Resource found = LIVE.get(address);
    if (!type.isInstance(found)) {
      throw new IllegalStateException("a pointer to no live " + type.getSimpleName());
    }
    return type.cast(found);
  }

  final void use(Resource parent) {
    parent.users++;
    parents.add(parent);
  }

  final void stopUsing(Resource parent) {
    parent.users -= parents.remove(parent) ? 1 : 0;
  }

  final void eventTaken() {
    unacknowledged++;
  }

  final void acknowledge(int events) {
    unacknowledged -= events;
    Refusal.violationUnless(unacknowledged >= 0, "an event acknowledged twice");
    ACKNOWLEDGED.signalAll();
  }

  /** Frees it, once the events that were taken have been acknowledged. */
  final void destroy() {
    Refusal.violationUnless(users == 0, "destroying a " + getClass().getSimpleName() + " in use");
    release();
    while (unacknowledged > 0) {
      ACKNOWLEDGED.awaitUninterruptibly();
    }
    LIVE.remove(address);
    parents.forEach(parent -> parent.users--);
    fabric.pin(-pinned);
  }

  /** Stops it, and drops the events that were not taken. */
  void release() {}
}
