package dev.verbena.soft;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.core.Access;
import dev.verbena.core.spi.AbstractRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A software device's region. Its memory can be closed at any moment, by its owner or with the
 * region, so every access here reports failure as a value.
 *
 * <p>Allocated memory is guarded by its own shared arena, which costs an access nothing. Memory
 * that the user brought outlives the region, so accesses are counted and the close waits for them.
 */
public class SoftRegion extends AbstractRegion {
  private static final int CLOSING = Integer.MIN_VALUE;

  private final KeyTable keys;
  private final Key key;
  private final @Nullable Arena arena;
  private final AtomicInteger users = new AtomicInteger();

  /** Registers memory. The region closes the arena, if it is given one. */
  @SuppressWarnings("this-escape") // No peer can know the key before the constructor returns.
  public SoftRegion(
      SoftDomain domain, MemorySegment memory, @Nullable Arena arena, Set<Access> access) {
    super(domain, memory, access);
    this.arena = arena;
    keys = domain.keys();
    key = new Key(this, 0, memory.byteSize(), access, null);
    keys.add(key);
  }

  @Override
  public final int remoteKey() {
    return key.value;
  }

  /**
   * Starts a short, non-blocking access, or returns false if the region is closed. The access can
   * still throw {@link IllegalStateException}. Follow a true with {@link #exit}.
   */
  public final boolean enter() {
    if (arena != null) {
      return !isClosed();
    }
    if (users.getAndIncrement() < 0) {
      users.getAndDecrement();
      return false;
    }
    return true;
  }

  public final void exit() {
    if (arena == null) {
      users.getAndDecrement();
    }
  }

  /** Copies bytes out of the region, or returns false if its memory is gone. */
  public final boolean read(long offset, MemorySegment to, long toOffset, long length) {
    return copy(memory(), offset, to, toOffset, length);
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
    if (!enter()) {
      return false;
    }
    try {
      long found = Transfers.atomic(memory(), offset, swap, expected, operand);
      result.set(JAVA_LONG_UNALIGNED, at, found);
      return true;
    } catch (IllegalStateException | InternalError gone) {
      return false;
    } finally {
      exit();
    }
  }

  /** Runs once the key has ended, before the memory is freed. */
  protected void revoke() {}

  @Override
  protected final void release() {
    keys.remove(key);
    revoke();
    users.getAndAdd(CLOSING);
    for (int round = 0; users.get() != CLOSING || !free(); ) {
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

  private boolean copy(MemorySegment from, long at, MemorySegment to, long toOffset, long length) {
    if (!enter()) {
      return false;
    }
    try {
      Transfers.copy(from, at, to, toOffset, length);
      return true;
    } catch (IllegalStateException | InternalError gone) {
      // The arena was closed, or a mapped file was cut short.
      return false;
    } finally {
      exit();
    }
  }
}
