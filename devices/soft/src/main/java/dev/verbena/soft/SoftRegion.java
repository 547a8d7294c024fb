package dev.verbena.soft;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.core.Access;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.runtime.Backoff;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A software device's region. Its memory can be closed at any moment, by its owner or with the
 * region, so every access here reports failure as a value.
 *
 * <p>The memory may be touched only under the lock of a queue pair of the domain, after seeing the
 * region open. A close waits for whoever holds such a lock, so an access pays nothing for safety.
 */
public class SoftRegion extends AbstractRegion {
  private final SoftDomain domain;

  private final KeyTable keys;
  private final Key key;
  private final @Nullable Arena arena;

  /** Registers memory. The region closes the arena, if it is given one. */
  @SuppressWarnings("this-escape") // No peer can know the key before the constructor returns.
  public SoftRegion(
      SoftDomain domain, MemorySegment memory, @Nullable Arena arena, Set<Access> access) {
    super(domain, memory, access);
    this.domain = domain;
    this.arena = arena;
    keys = domain.keys();
    key = new Key(this, 0, memory.byteSize(), access, null);
    keys.add(key);
  }

  @Override
  public final int remoteKey() {
    return key.value;
  }

  /** Copies bytes out of the region, or returns false if its memory is gone. */
  public final boolean read(long offset, MemorySegment to, long toOffset, long length) {
    return copy(memory(), offset, to, toOffset, length);
  }

  /** As {@link #read}, for {@code count} ranges that lie at a stride on each side. */
  final boolean readStrided(
      long offset,
      long stride,
      MemorySegment to,
      long toOffset,
      int toStride,
      long length,
      int count) {
    if (isClosed()) {
      return false;
    }
    boolean interrupted = hadInterrupt();
    try {
      Transfers.copyStrided(memory(), offset, stride, to, toOffset, toStride, length, count);
      return true;
    } catch (IllegalStateException | InternalError gone) {
      return lost(interrupted);
    }
  }

  /** Copies bytes into the region, or returns false if its memory is gone. */
  public final boolean write(long offset, MemorySegment from, long fromOffset, long length) {
    return copy(from, fromOffset, memory(), offset, length);
  }

  /** Returns whether an atomic can run on the word at an offset. */
  public final boolean isAligned(long offset) {
    return (memory().address() + offset) % Long.BYTES == 0;
  }

  /**
   * Runs an atomic on an aligned word and stores what it found, in this host's byte order. Returns
   * false if the memory is gone.
   */
  public final boolean atomic(
      long offset, boolean swap, long expected, long operand, MemorySegment result, long at) {
    if (isClosed()) {
      return false;
    }
    boolean interrupted = hadInterrupt();
    try {
      long found = Transfers.atomic(memory(), offset, swap, expected, operand);
      result.set(JAVA_LONG_UNALIGNED, at, found);
      return true;
    } catch (IllegalStateException | InternalError gone) {
      return lost(interrupted);
    }
  }

  /** Runs once the key has ended, before the memory is freed. */
  protected void revoke() {}

  @Override
  protected final void release() {
    keys.remove(key);
    revoke();
    domain.awaitAccesses();
  }

  @Override
  protected final void freeMemory() {
    for (int round = 0; !free(); ) {
      round = Backoff.pause(round);
    }
  }

  private boolean free() {
    try {
      if (arena != null) {
        arena.close();
      }
      return true;
    } catch (IllegalStateException lent) {
      // The JDK holds the arena open during a system call on its memory.
      return false;
    }
  }

  private boolean hadInterrupt() {
    return arena != null || Thread.currentThread().isInterrupted();
  }

  /**
   * The user closed the arena or cut a mapped file short. Closing an arena stops a thread that is
   * using it by interrupting it, which that thread's own code must not see.
   */
  private static boolean lost(boolean hadInterrupt) {
    if (!hadInterrupt) {
      Thread.interrupted();
    }
    return false;
  }

  private boolean copy(MemorySegment from, long at, MemorySegment to, long toOffset, long length) {
    if (isClosed()) {
      return false;
    }
    boolean interrupted = hadInterrupt();
    try {
      Transfers.copy(from, at, to, toOffset, length);
      return true;
    } catch (IllegalStateException | InternalError gone) {
      return lost(interrupted);
    }
  }
}
