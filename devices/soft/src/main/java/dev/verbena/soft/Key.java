package dev.verbena.soft;

import dev.verbena.core.Access;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.spi.AbstractRegion;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a remote key opens: a range of a region, some kinds of access, perhaps to one peer only. */
public final class Key {
  private final SoftRegion region;
  private final long regionOffset;
  private final long address;
  private final long length;
  private final int access;
  private final @Nullable Object windowOwner;
  int value;

  Key(
      SoftRegion region,
      long offset,
      long length,
      Set<Access> access,
      @Nullable Object windowOwner) {
    this.region = region;
    this.regionOffset = offset;
    this.address = AbstractRegion.hasLowAddress(access) ? 0 : region.memory().address() + offset;
    this.length = length;
    this.access = bits(access);
    this.windowOwner = windowOwner;
  }

  /** Returns a set of access flags as one bit for each. */
  public static int bits(Set<Access> access) {
    int bits = 0;
    for (Access each : access) {
      bits |= bit(each);
    }
    return bits;
  }

  public static int bit(Access access) {
    return switch (access) {
      case REMOTE_READ, REMOTE_WRITE, REMOTE_ATOMIC, ZERO_BASED -> 1 << access.ordinal();
      case PAGE_BASED -> 1 << Access.ZERO_BASED.ordinal();
      case RELAXED_ORDERING, ON_DEMAND, HUGE_PAGES -> 0;
    };
  }

  /**
   * Returns whether {@code count} bytes at {@code offset} fit in {@code size}, whatever a peer
   * sent.
   */
  public static boolean fits(long offset, long count, long size) {
    return (offset | count) >= 0 && count <= size - offset;
  }

  /** Returns the number that peers present. */
  public int value() {
    return value;
  }

  public SoftRegion region() {
    return region;
  }

  public boolean isWindow() {
    return windowOwner != null;
  }

  /** Returns whether the peer of a connection may use the key at all. */
  boolean isFor(SoftConnection connection) {
    return region.domain() == connection.domain()
        && (windowOwner == null || windowOwner == connection);
  }

  public boolean allows(Access kind) {
    return (access & bit(kind)) != 0;
  }

  boolean opensAnything() {
    return access != 0 || isWindow();
  }

  boolean covers(long remoteAddress, long count) {
    return fits(remoteAddress - address, count, length);
  }

  /** Returns where a covered remote address lies in the region. */
  public long offsetOf(long remoteAddress) {
    return regionOffset + (remoteAddress - address);
  }

  public RemoteRegion remote() {
    return new RemoteRegion(address, value, length);
  }
}
