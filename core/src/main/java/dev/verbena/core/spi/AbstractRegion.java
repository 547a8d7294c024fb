package dev.verbena.core.spi;

import dev.verbena.core.Access;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** Registered memory. */
public abstract class AbstractRegion extends Resource implements Region {
  private final AbstractDomain domain;
  private final MemorySegment memory;
  private final Set<Access> access;
  private final long size;
  private final boolean readOnly;

  protected AbstractRegion(AbstractDomain domain, MemorySegment memory, Set<Access> access) {
    super("region", domain);
    this.domain = domain;
    this.memory = memory;
    this.access = access;
    this.size = memory.byteSize();
    this.readOnly = memory.isReadOnly();
  }

  /** Returns whether peers know such memory by an offset, and not by its address. */
  public static boolean hasLowAddress(Set<Access> access) {
    return access.contains(Access.ZERO_BASED) || access.contains(Access.PAGE_BASED);
  }

  /** Returns the address by which peers know the first byte. */
  protected long remoteAddress() {
    return hasLowAddress(access) ? 0 : memory.address();
  }

  /** Returns the key that peers use. */
  public abstract int remoteKey();

  @Override
  public final AbstractDomain domain() {
    return domain;
  }

  @Override
  public final MemorySegment memory() {
    return memory;
  }

  @Override
  public final long size() {
    return size;
  }

  @Override
  public final Set<Access> access() {
    return access;
  }

  @Override
  public final RemoteRegion remote() {
    return new RemoteRegion(remoteAddress(), remoteKey(), size);
  }

  @Override
  public final String toString() {
    return "Region of " + size + " bytes, " + access;
  }

  final boolean isReadOnly() {
    return readOnly;
  }
}
