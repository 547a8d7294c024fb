package dev.verbena.dat;

import com.google.errorprone.annotations.CheckReturnValue;
import java.util.List;

/**
 * Receives for many endpoints (SRQ). Each completes on the endpoint that used it. On an adapter
 * that is not thread-safe, one thread at a time may post.
 */
public interface SharedReceiveQueue extends Handle {
  /** Posts a receive, or returns false if the queue is full. */
  @CheckReturnValue
  boolean postReceive(LocalMemoryRegion region, long offset, long length, long cookie);

  /** Posts a receive of several segments, or of none. */
  @CheckReturnValue
  boolean postReceive(List<LocalTriplet> segments, long cookie);

  /** Returns how many receives it holds at most. */
  int maxReceives();

  /** Asks for one {@link EventNumber#SRQ_LOW_WATERMARK} when a message leaves fewer than this. */
  void setLowWatermark(int receives);
}
