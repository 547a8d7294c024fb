package dev.verbena.ibverbs;

import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.Path;

/** An address handle in C. The gate of its endpoint's send queue keeps a post and its end apart. */
final class AddressHandle implements Path {
  private final Handle handle;
  private final SendLane sends;
  private boolean freed;

  AddressHandle(Handle handle, SendLane sends) {
    this.handle = handle;
    this.sends = sends;
  }

  /** Returns the pointer for a request. Needs the gate. */
  long address() {
    if (freed) {
      throw Failures.closed("destination");
    }
    return handle.address();
  }

  @Override
  public void free() {
    sends.gate.lock();
    try {
      // A request that is held back in a batch points to the handle.
      sends.submitBatch();
      freed = true;
    } finally {
      sends.gate.unlock();
    }
    handle.close();
  }
}
