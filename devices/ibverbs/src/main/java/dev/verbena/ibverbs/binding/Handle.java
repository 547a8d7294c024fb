package dev.verbena.ibverbs.binding;

import dev.verbena.linux.Errno;
import dev.verbena.runtime.Log;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongToIntFunction;

/**
 * A C object, destroyed when its last holder lets go. It holds the objects that it was made from,
 * so they go in the order that C demands even when one must outlive its owner's close.
 */
public final class Handle implements AutoCloseable {
  private final long address;
  private final LongToIntFunction destructor;
  private final List<Handle> parents;
  private final AtomicInteger holders = new AtomicInteger(1);

  /** Takes a destructor that returns 0 or an error number. */
  public Handle(long address, LongToIntFunction destructor, Handle... parents) {
    this.address = address;
    this.destructor = destructor;
    this.parents = List.of(parents);
    this.parents.forEach(Handle::hold);
  }

  /** Returns a holder of other objects, which has none of its own. */
  public static Handle holding(Handle... held) {
    return new Handle(0, _ -> 0, held);
  }

  public long address() {
    return address;
  }

  /** Adds a holder. The caller must be one already, or know of one. */
  void hold() {
    holders.incrementAndGet();
  }

  /** Lets go. Each holder calls it once. */
  @Override
  public void close() {
    if (holders.decrementAndGet() == 0) {
      int errno = destructor.applyAsInt(address);
      if (errno != 0) {
        // Usual once the card is gone, and the kernel frees the rest with the context.
        Log.debug("Cannot destroy an object: " + Errno.text(errno), null);
      }
      parents.forEach(Handle::close);
    }
  }
}
