package dev.verbena.core.spi;

import static dev.verbena.core.spi.SendRequest.BATCHED;
import static dev.verbena.core.spi.SendRequest.INLINE;
import static dev.verbena.core.spi.SendRequest.SOLICITED;
import static dev.verbena.core.spi.SendRequest.UNSIGNALLED;

/** A checked burst of sends, at least one. A device reads it during the post. */
public final class SendBurst {
  private final SendRequest request;
  private long firstId;
  private long firstOffset;
  private long stride;
  private int count;
  private int lastFlags;

  SendBurst(SendRequest request) {
    this.request = request;
  }

  /** Starts a burst whose first message is the request as it stands. */
  void begin(int count, long stride) {
    this.count = count;
    this.stride = stride;
    firstId = request.id;
    firstOffset = request.has(INLINE) ? request.inlineOffset : request.pieces.offset(0);
    lastFlags = request.flags;
  }

  public int count() {
    return count;
  }

  public long stride() {
    return stride;
  }

  /** Returns whether the device may hold the whole burst back. */
  public boolean isBatched() {
    return (lastFlags & BATCHED) != 0;
  }

  /** Cuts the burst to the room in the queue, which ends a batch, and returns the new count. */
  public int fit(int room) {
    if (room < count) {
      count = room;
      lastFlags &= ~BATCHED;
    }
    return count;
  }

  /** Returns one of the messages, as a request that is valid until the next call. */
  public SendRequest select(int index) {
    long offset = firstOffset + index * stride;
    request.id = firstId + index;
    request.flags =
        index == count - 1 ? lastFlags : (lastFlags & ~SOLICITED) | UNSIGNALLED | BATCHED;
    request.inlineOffset = offset;
    request.pieces.moveTo(offset);
    return request;
  }
}
