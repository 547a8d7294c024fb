package dev.verbena.dat.provider;

import dev.verbena.core.RdmaException;
import dev.verbena.core.ReceiveQueue;
import dev.verbena.core.ReceiveWork;
import dev.verbena.core.Region;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.LocalTriplet;
import java.util.List;

/** Posts receives to a connection or a shared queue. */
final class ReceivePoster {
  private final ReceiveQueue queue;
  private final ZoneImpl zone;
  private final int deviceIndex;
  private final boolean threadSafe;

  ReceivePoster(ReceiveQueue queue, ZoneImpl zone, int deviceIndex) {
    this.queue = queue;
    this.zone = zone;
    this.deviceIndex = deviceIndex;
    threadSafe = zone.adapter.threadSafe;
  }

  boolean post(LocalMemoryRegion region, long offset, long length, long cookie) {
    Region part = LocalRegionImpl.part(region, offset, length, true, zone, deviceIndex);
    try {
      if (!threadSafe) {
        return queue.receive(cookie, part, offset, length);
      }
      synchronized (this) {
        return queue.receive(cookie, part, offset, length);
      }
    } catch (RdmaException | IllegalArgumentException e) {
      throw Errors.translate(e);
    }
  }

  boolean post(List<LocalTriplet> segments, long cookie) {
    if (!threadSafe) {
      return scatter(segments, cookie);
    }
    synchronized (this) {
      return scatter(segments, cookie);
    }
  }

  private boolean scatter(List<LocalTriplet> segments, long cookie) {
    try {
      ReceiveWork work = queue.receiveWork(cookie);
      for (int i = 0; i < segments.size(); i++) {
        LocalTriplet each = segments.get(i);
        work.data(
            LocalRegionImpl.part(
                each.region(), each.offset(), each.length(), true, zone, deviceIndex),
            each.offset(),
            each.length());
      }
      return work.post();
    } catch (RdmaException | IllegalArgumentException e) {
      throw Errors.translate(e);
    }
  }
}
