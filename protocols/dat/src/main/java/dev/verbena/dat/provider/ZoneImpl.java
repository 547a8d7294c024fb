package dev.verbena.dat.provider;

import dev.verbena.core.Access;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.Limit;
import dev.verbena.core.Region;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.Privilege;
import dev.verbena.dat.ProtectionZone;
import dev.verbena.dat.RemoteMemoryRegion;
import dev.verbena.dat.SharedReceiveQueue;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** A protection zone: a domain on each of the adapter's devices. */
final class ZoneImpl extends Node implements ProtectionZone {
  final AdapterImpl adapter;
  final List<Domain> domains;

  ZoneImpl(AdapterImpl adapter) {
    super(Kind.ZONE, adapter.lock);
    this.adapter = adapter;
    domains = adapter.rails.devices().stream().map(Device::newDomain).toList();
  }

  @Override
  public LocalMemoryRegion allocate(long size, Privilege... privileges) {
    Errors.checkRange(
        size, 1, adapter.rails.limit(Limit.REGION_SIZE), "The region's size", Subtype.INVALID_ARG1);
    return region(privileges, access -> domains.getFirst().allocate(size, access));
  }

  @Override
  public LocalMemoryRegion register(MemorySegment memory, Privilege... privileges) {
    return region(privileges, access -> domains.getFirst().register(memory, access));
  }

  @Override
  public RemoteMemoryRegion createRemoteRegion() {
    return make(() -> new RemoteRegionImpl(this));
  }

  @Override
  public SharedReceiveQueue createSharedReceiveQueue(int maxReceives, int maxSegments) {
    Errors.checkRange(
        maxReceives,
        1,
        adapter.rails.limit(Limit.QUEUE_DEPTH),
        "maxReceives",
        Subtype.INVALID_ARG1);
    Errors.checkRange(
        maxSegments, 1, adapter.rails.limit(Limit.PIECES), "maxSegments", Subtype.INVALID_ARG2);
    return make(() -> new SharedQueueImpl(this, maxReceives, maxSegments));
  }

  @Override
  void release() {
    domains.reversed().forEach(Domain::close);
  }

  /** Returns what peers may do, given some privileges. */
  Access[] access(Set<Privilege> privileges) {
    if (privileges.contains(Privilege.REMOTE_ATOMIC) && !adapter.extended) {
      throw Errors.unsupported(
          "DAT 1.2 has no REMOTE_ATOMIC privilege", "Open the adapter with Dat20.");
    }
    return privileges.stream()
        .flatMap(
            privilege ->
                switch (privilege) {
                  case LOCAL_READ, LOCAL_WRITE -> Stream.<Access>empty();
                  case REMOTE_READ -> Stream.of(Access.REMOTE_READ);
                  case REMOTE_WRITE -> Stream.of(Access.REMOTE_WRITE);
                  case REMOTE_ATOMIC -> Stream.of(Access.REMOTE_ATOMIC);
                })
        .toArray(Access[]::new);
  }

  private LocalMemoryRegion region(Privilege[] privileges, Function<Access[], Region> first) {
    Set<Privilege> set = Set.copyOf(List.of(privileges));
    Access[] access = access(set);
    return make(
        () -> {
          List<Region> parts = new ArrayList<>(List.of(first.apply(access)));
          try {
            for (Domain domain : domains.subList(1, domains.size())) {
              parts.add(domain.register(parts.getFirst().memory(), access));
            }
          } catch (RuntimeException e) {
            parts.reversed().forEach(Region::close);
            throw e;
          }
          return new LocalRegionImpl(this, parts, set);
        });
  }
}
