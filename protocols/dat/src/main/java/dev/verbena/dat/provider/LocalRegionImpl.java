package dev.verbena.dat.provider;

import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.Privilege;
import dev.verbena.dat.RemoteTriplet;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;

/** A local region: the same memory, registered with each of the adapter's devices. */
final class LocalRegionImpl extends Node implements LocalMemoryRegion {
  private final ZoneImpl zone;
  private final Region[] parts;
  private final Set<Privilege> privileges;
  private final long size;
  private final boolean writable;

  LocalRegionImpl(ZoneImpl zone, List<Region> parts, Set<Privilege> privileges) {
    super(Kind.LOCAL_REGION, zone.lock);
    this.zone = zone;
    this.parts = parts.toArray(Region[]::new);
    this.privileges = privileges;
    size = this.parts[0].size();
    writable = privileges.contains(Privilege.LOCAL_WRITE);
  }

  @Override
  public MemorySegment memory() {
    return parts[0].memory();
  }

  @Override
  public Set<Privilege> privileges() {
    return privileges;
  }

  @Override
  public RemoteTriplet remote() {
    checkOpen();
    return triplet(parts[zone.adapter.rails.active().deviceIndex].remote());
  }

  @Override
  public RemoteTriplet remote(Endpoint endpoint) {
    checkOpen();
    Link link = sibling(EndpointImpl.class, endpoint).link();
    return link == null ? remote() : triplet(parts[link.rail.deviceIndex].remote());
  }

  @Override
  void release() {
    // The first part may own the memory.
    List.of(parts).reversed().forEach(Region::close);
  }

  /** Checks a segment that something in a zone is about to use, and returns a device's part. */
  static Region part(
      LocalMemoryRegion region,
      long offset,
      long length,
      boolean written,
      ZoneImpl zone,
      int deviceIndex) {
    LocalRegionImpl own = (LocalRegionImpl) region;
    own.checkOpen();
    if (own.zone != zone || (written && !own.writable) || !own.holds(offset, length)) {
      throw own.refusal(offset, length, written, zone);
    }
    return own.parts[deviceIndex];
  }

  static RemoteTriplet triplet(RemoteRegion remote) {
    return new RemoteTriplet(remote.key(), remote.address(), remote.size());
  }

  private boolean holds(long offset, long length) {
    return (offset | length) >= 0 && length <= size - offset;
  }

  private DatException refusal(long offset, long length, boolean written, ZoneImpl user) {
    if (zone != user) {
      return new DatException(
          DatException.Type.PROTECTION_VIOLATION,
          written ? Subtype.PROTECTION_WRITE : Subtype.PROTECTION_READ,
          "The local region is in another protection zone",
          "Make the region in the zone of the endpoint or queue that uses it.");
    } else if (holds(offset, length)) {
      return new DatException(
          DatException.Type.PRIVILEGES_VIOLATION,
          Subtype.PRIVILEGES_WRITE,
          "The local region may not be written",
          "Make it with the LOCAL_WRITE privilege.");
    }
    return new DatException(
        DatException.Type.LENGTH_ERROR,
        Subtype.NO_SUBTYPE,
        "%d bytes at offset %d are outside a local region of %d".formatted(length, offset, size),
        "Name a segment inside the region.");
  }
}
