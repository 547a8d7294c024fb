package dev.verbena.rds;

import dev.verbena.core.Domain;
import dev.verbena.core.Region;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Memory for RDMA: a peer reaches it by its cookie, and this end's operations move data in and out
 * of it.
 */
public final class Mapping implements AutoCloseable {
  private final Mappings owner;
  private final Region region;
  private final @Nullable Region exposed;
  private final int key;
  private volatile boolean closed;

  /** The exposed region is a second one where it can end before the memory does. */
  Mapping(Mappings owner, Region region, @Nullable Region exposed) {
    this.owner = owner;
    this.region = region;
    this.exposed = exposed;
    key = exposed == null ? 0 : exposed.remote().key();
  }

  /** Returns the memory. */
  public MemorySegment memory() {
    return region.memory();
  }

  /** Returns the value by which any peer can reach the memory, from offset 0. */
  public long cookie() {
    if (exposed == null) {
      throw new IllegalStateException(
          "This mapping allows peers nothing, so it has no cookie; give it READ, WRITE or ATOMIC");
    }
    return exposed.remote().address() << 32 | Integer.toUnsignedLong(key);
  }

  /**
   * Frees the mapping, and its memory if the socket allocated it. The cookie is invalid on return.
   */
  @Override
  public void close() {
    closed = true;
    owner.forget(this);
    invalidate();
    region.close();
  }

  void invalidate() {
    if (exposed != null) {
      exposed.close();
    }
  }

  int key() {
    return key;
  }

  Region regionFor(Domain domain) {
    if (closed) {
      throw RdsNode.closedFailure("mapping");
    }
    if (!region.domain().equals(domain)) {
      throw new IllegalArgumentException("The mapping belongs to another node");
    }
    return region;
  }
}
