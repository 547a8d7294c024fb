package dev.verbena.core.spi;

import java.util.ArrayList;
import java.util.Arrays;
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

  /** Returns whether closing has begun. */
  public final boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    destroy();
  }

  final void destroy() {
    setupLock.lock();
    try {
      if (closed) {
        return;
      }
      closed = true;
      // Queue pairs go first, so that their requests are flushed and do not fail on a lost region.
      List<Resource> order = new ArrayList<>(dependents).reversed();
      order.stream().filter(AbstractQueuePair.class::isInstance).forEach(Resource::destroy);
      order.forEach(Resource::destroy);
      try {
        release();
      } finally {
        parents.forEach(parent -> parent.dependents.remove(this));
        afterRelease();
      }
    } finally {
      setupLock.unlock();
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
          Arrays.stream(others).forEach(Resource::checkOpen);
          T made = factory.get();
          adopt(made);
          Arrays.stream(others).forEach(other -> other.adopt(made));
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
