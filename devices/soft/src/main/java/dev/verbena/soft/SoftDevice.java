package dev.verbena.soft;

import dev.verbena.core.Access;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractCompletionQueue;
import dev.verbena.core.spi.AbstractDevice;
import dev.verbena.core.spi.AbstractDomain;
import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Poller;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A device made of software: its keys, its event loop and the limits of its queues. */
public abstract class SoftDevice extends AbstractDevice {
  /** The most pieces in a request. */
  public static final int MAX_PIECES = 32;

  /** The most bytes in a request. */
  public static final int MAX_MESSAGE = 1 << 30;

  private static final int PAGE = 4096;

  private final KeyTable keys = new KeyTable();
  private final EventLoop loop;
  private final @Nullable Runnable fenceAllThreads;

  /**
   * Starts the event loop.
   *
   * @param fenceAllThreads makes every thread of the process pass a full fence; with it, posting
   *     and polling need no atomic instruction
   */
  protected SoftDevice(String name, Poller poller, @Nullable Runnable fenceAllThreads) {
    super(name);
    this.fenceAllThreads = fenceAllThreads;
    loop = EventLoop.start("verbena-" + name, poller);
  }

  final KeyTable keys() {
    return keys;
  }

  public final EventLoop loop() {
    return loop;
  }

  /** Makes a completion queue's sleeper, or returns null if its threads must park. */
  protected @Nullable DeviceSleeper newSleeper() {
    return null;
  }

  /**
   * Returns whether each poll of each connection is a system call. Many virtual threads then leave
   * the polling to the event loop, which asks about all connections in one call.
   */
  protected boolean pollsBySystemCall() {
    return false;
  }

  @Override
  public long limit(Limit limit) {
    return switch (limit) {
      case MESSAGE_SIZE -> MAX_MESSAGE;
      case REGION_SIZE -> 1L << 46;
      case QUEUE_DEPTH -> 1 << 16;
      case COMPLETION_QUEUE_CAPACITY -> 1 << 24;
      case PIECES, READ_PIECES -> MAX_PIECES;
      case INLINE_SIZE -> 1024;
      case READS_IN_FLIGHT -> 128;
      // InfiniBand's, the smallest of any device, so that a program that fits here fits anywhere.
      case CONNECT_PRIVATE_DATA -> 56;
      case ACCEPT_PRIVATE_DATA -> 196;
      case REJECT_PRIVATE_DATA -> 148;
      case COMPLETION_VECTORS -> 1;
    };
  }

  /** Allocates a region's memory, in a shared arena of its own. */
  protected SoftRegion allocate(SoftDomain domain, long size, Set<Access> access) {
    Arena arena = Arena.ofShared();
    try {
      return new SoftRegion(domain, arena.allocate(size, PAGE), arena, access);
    } catch (RdmaException e) {
      arena.close();
      throw e;
    } catch (OutOfMemoryError e) {
      arena.close();
      throw new RdmaException(
          Reason.LIMIT_EXCEEDED,
          "Cannot allocate " + size + " bytes: " + e.getMessage(),
          "Ask for less, or register a mapped file.");
    }
  }

  /** Makes a region of memory that the user owns. */
  protected SoftRegion register(SoftDomain domain, MemorySegment memory, Set<Access> access) {
    return new SoftRegion(domain, memory, null, access);
  }

  @Override
  protected final AbstractDomain createDomain() {
    return new SoftDomain(this);
  }

  @Override
  protected final AbstractCompletionQueue createCompletionQueue(int capacity) {
    return new SoftCompletionQueue(this, capacity);
  }

  @Override
  protected void releaseDevice() {
    loop.stop();
  }

  /** Makes {@link BiasedLock#seemsHeld} true of every lock taken before the call and still held. */
  final void fenceAllThreads() {
    if (fenceAllThreads != null) {
      fenceAllThreads.run();
    }
  }

  final BiasedLock newLock() {
    return new BiasedLock(fenceAllThreads);
  }
}
