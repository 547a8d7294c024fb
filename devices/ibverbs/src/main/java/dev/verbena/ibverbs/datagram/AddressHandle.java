package dev.verbena.ibverbs.datagram;

import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.Path;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.queue.SendQueue;

/** An address handle in C. The lock of its endpoint's send queue keeps a post and its end apart. */
public final class AddressHandle implements Path {
  private final Handle handle;
  private final SendQueue sends;
  private boolean freed;

  AddressHandle(Handle handle, SendQueue sends) {
    this.handle = handle;
    this.sends = sends;
  }

  /** Returns the pointer for a request. Needs the lock. */
  public long address() {
    if (freed) {
      throw Failures.closed("destination");
    }
    return handle.address();
  }

  @Override
  public void free() {
    sends.lock.lock();
    try {
      // A request that is held back in a batch points to the handle.
      sends.submitBatch();
      freed = true;
    } finally {
      sends.lock.unlock();
    }
    handle.close();
  }
}
