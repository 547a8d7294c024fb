package dev.verbena.soft;

import dev.verbena.core.Operation;
import dev.verbena.core.spi.SendRequest;
import java.lang.foreign.MemorySegment;

/** A request's place in the send queue, with room for the device's notes on it. */
public final class SendSlot extends SendRequest {
  /** The device's: how many bytes have been handled. Starts at 0. */
  public long progress;

  /** The device's: whatever tells it that the request has finished, such as a stream position. */
  public long mark;

  private MemorySegment inlineStore = MemorySegment.NULL;

  /** Returns whether it is a read or an atomic, which only its own answer completes. */
  public boolean isReadOrAtomic() {
    return operation() != Operation.SEND && operation() != Operation.WRITE;
  }

  void keepOutline(SendRequest request) {
    copyOutline(request);
  }

  void keepOutline(SendRequest first, int index) {
    copyOutline(first, index);
  }

  void keep(SendRequest request, int maxInline) {
    if (request.has(INLINE) && inlineStore.byteSize() < maxInline) {
      inlineStore = MemorySegment.ofArray(new byte[maxInline]);
    }
    copy(request, inlineStore, 0);
    progress = 0;
  }

  SendSlot(int maxPieces) {
    super(maxPieces);
  }
}
