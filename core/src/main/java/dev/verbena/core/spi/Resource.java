package dev.verbena.core.spi;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Something that closes in any order, twice and from any thread.
 *
 * <p>One lock for each device covers making and closing all of its resources, so a resource is
 * never made from one that is half closed. The data path never takes that lock, and a device's own
 * threads must not: closing may wait for them.
 */
public abstract class Resource implements AutoCloseable {
  private final ReentrantLock setupLock;
  private final String kind;
  private final List<Resource> parents = new ArrayList<>(4);
  private final Set<Resource> dependents = new LinkedHashSet<>();
  private volatile boolean closed;

  Resource(String kind) {
    this.kind = kind;
    this.setupLock = new ReentrantLock();
  }

  Resource(String kind, Resource owner) {
    this.kind = kind;
    this.setupLock = owner.setupLock;
  }

  /** Frees what the resource holds. Called once, after everything that depends on it has closed. */
  protected abstract void release();

  /**
   * Follows {@link #release}, outside the device's lock. Closing a shared arena waits for every
   * thread of the JVM, and other threads' setup should not wait with it.
   */
  protected void freeMemory() {}

  /** Returns whether closing has begun. */
  public final boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    destroy();
  }

  final void destroy() {
    List<Resource> released = new ArrayList<>();
    setupLock.lock();
    try {
      destroy(released);
    } finally {
      setupLock.unlock();
      for (Resource each : released) {
        each.freeMemory();
      }
    }
  }

  private void destroy(List<Resource> released) {
    if (closed) {
      return;
    }
    closed = true;
    // Queue pairs go first, so that their requests are flushed and do not fail on a lost region.
    Resource[] order = dependents.toArray(new Resource[0]);
    for (int i = order.length - 1; i >= 0; i--) {
      if (order[i] instanceof AbstractQueuePair) {
        order[i].destroy(released);
      }
    }
    for (int i = order.length - 1; i >= 0; i--) {
      order[i].destroy(released);
    }
    try {
      release();
      released.add(this);
    } finally {
      for (Resource parent : parents) {
        parent.dependents.remove(this);
      }
      afterRelease();
    }
  }

  void afterRelease() {}

  final void checkOpen() {
    if (closed) {
      throw Failures.closed(kind);
    }
  }

  /** Runs a setup step, during which this resource stays open. */
  final <T> T whileOpen(Supplier<T> step) {
    setupLock.lock();
    try {
      checkOpen();
      return step.get();
    } finally {
      setupLock.unlock();
    }
  }

  /** Makes a resource that closes when this one or any of the others does. */
  final <T extends Resource> T make(Supplier<T> factory, Resource... others) {
    return whileOpen(
        () -> {
          for (Resource other : others) {
            other.checkOpen();
          }
          T made = factory.get();
          adopt(made);
          for (Resource other : others) {
            other.adopt(made);
          }
          return made;
        });
  }

  /** Casts a resource that a user passed in, checking that it is of this one's device. */
  final <T extends Resource> T sibling(Class<T> type, Object candidate) {
    if (type.isInstance(candidate) && ((Resource) candidate).setupLock == setupLock) {
      return type.cast(candidate);
    }
    String what = candidate instanceof Resource other ? other.kind : String.valueOf(candidate);
    throw new IllegalArgumentException("The " + what + " was not made by this open device");
  }

  private void adopt(Resource dependent) {
    if (dependents.add(dependent)) {
      dependent.parents.add(this);
    }
  }
}
