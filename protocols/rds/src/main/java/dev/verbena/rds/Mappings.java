package dev.verbena.rds;

import dev.verbena.core.Access;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.rds.engine.Header;
import dev.verbena.rds.node.Node;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A socket's mappings. */
final class Mappings {
  private final Node node;
  private final Set<Mapping> all = ConcurrentHashMap.newKeySet();
  private final Map<Integer, Mapping> useOnce = new ConcurrentHashMap<>();

  Mappings(Node node) {
    this.node = node;
  }

  /** Returns the node's device, or refuses in words if it has none. */
  Device device() {
    Device device = node.carrier().device();
    if (device == null) {
      throw new RdmaException(
          Reason.UNSUPPORTED,
          "RDS over TCP carries no RDMA",
          "Open both nodes on a device; iwarp needs only TCP.");
    }
    return device;
  }

  /** Maps the memory, or allocates that much if it is null. */
  Mapping add(@Nullable MemorySegment memory, long size, MapFlag... flags) {
    Domain domain = device().domain();
    if (size < 1 || size > Header.MAX_LENGTH) {
      throw new IllegalArgumentException("A mapping has 1 byte to 1 MiB, not " + size);
    }
    Access[] access = access(flags);
    boolean once = List.of(flags).contains(MapFlag.USE_ONCE);
    if (once && access.length == 0) {
      throw new IllegalArgumentException("USE_ONCE needs READ, WRITE or ATOMIC with it");
    }
    Access[] direct = once ? new Access[0] : access;
    Region region =
        memory == null ? domain.allocate(size, direct) : domain.register(memory, direct);
    try {
      Mapping mapping =
          new Mapping(
              this,
              region,
              once ? domain.register(region.memory(), access) : access.length == 0 ? null : region);
      all.add(mapping);
      if (once) {
        useOnce.put(mapping.key(), mapping);
      }
      return mapping;
    } catch (RuntimeException e) {
      region.close();
      throw e;
    }
  }

  void used(int key) {
    Mapping mapping = useOnce.isEmpty() ? null : useOnce.remove(key);
    if (mapping != null) {
      mapping.invalidate();
    }
  }

  void forget(Mapping mapping) {
    all.remove(mapping);
    useOnce.remove(mapping.key(), mapping);
  }

  void close() {
    all.forEach(Mapping::close);
  }

  private static Access[] access(MapFlag... flags) {
    Set<Access> access = EnumSet.noneOf(Access.class);
    for (MapFlag flag : flags) {
      switch (flag) {
        case READ -> access.add(Access.REMOTE_READ);
        case WRITE -> access.add(Access.REMOTE_WRITE);
        case ATOMIC -> access.add(Access.REMOTE_ATOMIC);
        case USE_ONCE -> {}
      }
    }
    if (!access.isEmpty()) {
      // A cookie has 32 bits for the address, and a card cannot always make that 0.
      access.add(Access.PAGE_BASED);
    }
    return access.toArray(Access[]::new);
  }
}
