package dev.verbena.dat.provider;

import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.LocalTriplet;
import dev.verbena.dat.SharedReceiveQueue;
import java.util.List;

/** A shared receive queue, on the device that was active when it was made. */
final class SharedQueueImpl extends Node implements SharedReceiveQueue {
  final ZoneImpl zone;
  final int deviceIndex;
  final dev.verbena.core.SharedReceiveQueue queue;
  private final ReceivePoster poster;

  SharedQueueImpl(ZoneImpl zone, int maxReceives, int maxSegments) {
    super(Kind.SHARED_QUEUE, zone.lock);
    this.zone = zone;
    deviceIndex = zone.adapter.rails.active().deviceIndex;
    queue = zone.domains.get(deviceIndex).newSharedReceiveQueue(maxReceives, maxSegments);
    poster = new ReceivePoster(queue, zone, deviceIndex);
  }

  @Override
  public boolean postReceive(LocalMemoryRegion region, long offset, long length, long cookie) {
    checkOpen();
    return poster.post(region, offset, length, cookie);
  }

  @Override
  public boolean postReceive(List<LocalTriplet> segments, long cookie) {
    checkOpen();
    return poster.post(segments, cookie);
  }

  @Override
  public int maxReceives() {
    return queue.depth();
  }

  @Override
  public void setLowWatermark(int receives) {
    Errors.checkRange(receives, 1, queue.depth(), "The watermark", Subtype.INVALID_ARG1);
    synchronized (lock) {
      checkOpen();
      queue.notifyBelow(receives);
    }
  }

  @Override
  void release() {
    queue.close();
  }
}
