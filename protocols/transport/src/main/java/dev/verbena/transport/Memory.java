package dev.verbena.transport;

import dev.verbena.core.Access;
import dev.verbena.core.Region;
import dev.verbena.transport.errors.Errors;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The memory behind buffers. It is registered in a further domain when first used there. Its
 * regions allow peers nothing: {@link Grants} opens one buffer at a time.
 */
final class Memory {
  private static final Set<Access> REMOTE =
      EnumSet.of(Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC, Access.ZERO_BASED);

  final DeviceContexts contexts;
  final boolean readOnly;
  final Access[] remoteAccess;
  private final ProtectionDomain home;
  private final Region first;
  private final Map<ProtectionDomain, Region> others = new ConcurrentHashMap<>();
  private volatile boolean closed;

  private Memory(DeviceContexts contexts, ProtectionDomain home, Region first, Access[] access) {
    this.contexts = contexts;
    this.home = home;
    this.first = first;
    remoteAccess = select(access, true);
    readOnly = first.memory().isReadOnly();
  }

  static Memory allocate(DeviceContexts contexts, long size, Access... access) {
    ProtectionDomain home = contexts.home().domain;
    return new Memory(contexts, home, home.domain.allocate(size, select(access, false)), access);
  }

  static Memory register(DeviceContexts contexts, MemorySegment memory, Access... access) {
    List<Access> asked = List.of(access);
    if (memory.isReadOnly()
        && (asked.contains(Access.REMOTE_WRITE) || asked.contains(Access.REMOTE_ATOMIC))) {
      throw new IllegalArgumentException("The memory is read-only, so peers can only read it");
    }
    ProtectionDomain home = contexts.home().domain;
    return new Memory(contexts, home, home.domain.register(memory, select(access, false)), access);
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

  Region on(ProtectionDomain domain) {
    if (domain == home) {
      return first;
    }
    Region known = others.get(domain);
    return known != null ? known : registerIn(domain);
  }

  void forget(ProtectionDomain closedDomain) {
    others.remove(closedDomain);
  }

  synchronized void close() {
    closed = true;
    others.forEach(
        (domain, region) -> {
          domain.visitors().remove(this);
          region.close();
        });
    first.close();
  }

  private synchronized Region registerIn(ProtectionDomain domain) {
    if (closed) {
      throw Errors.closed("buffer");
    }
    domain.visitors().add(this);
    return others.computeIfAbsent(
        domain, _ -> domain.domain.register(segment(), first.access().toArray(Access[]::new)));
  }

  private static Access[] select(Access[] access, boolean remote) {
    List<Access> selected = new ArrayList<>();
    for (Access each : access) {
      if (REMOTE.contains(each) == remote) {
        selected.add(each);
      }
    }
    return selected.toArray(new Access[0]);
  }
}
