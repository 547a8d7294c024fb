package dev.verbena.transport;

import dev.verbena.core.Access;
import dev.verbena.core.Region;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The memory behind buffers. It is registered with a further device when first used there. */
final class Memory {
  final Lanes lanes;
  final boolean readOnly;
  private final Lane home;
  private final Region first;
  private final Access[] access;
  private final Map<Lane, Region> others = new ConcurrentHashMap<>();
  private volatile boolean closed;

  private Memory(Lanes lanes, Lane home, Region first, Access[] access) {
    this.lanes = lanes;
    this.home = home;
    this.first = first;
    this.access = access.clone();
    readOnly = first.memory().isReadOnly();
  }

  static Memory allocate(Lanes lanes, long size, Access... access) {
    Lane home = lanes.home();
    return new Memory(lanes, home, home.domain().allocate(size, access), access);
  }

  static Memory register(Lanes lanes, MemorySegment memory, Access... access) {
    Lane home = lanes.home();
    return new Memory(lanes, home, home.domain().register(memory, access), access);
  }

  /** Returns a buffer of all of it, whose close is this one's. */
  Buffer whole() {
    return new Buffer(this, 0, first.size(), _ -> close());
  }

  MemorySegment segment() {
    return first.memory();
  }

  boolean isClosed() {
    return closed;
  }

  Region on(Lane lane) {
    if (lane == home) {
      return first;
    }
    Region known = others.get(lane);
    return known != null ? known : registerOn(lane);
  }

  synchronized void close() {
    closed = true;
    others.values().forEach(Region::close);
    first.close();
  }

  private synchronized Region registerOn(Lane lane) {
    if (closed) {
      throw Errors.closed("buffer");
    }
    return others.computeIfAbsent(lane, _ -> lane.domain().register(segment(), access));
  }
}
