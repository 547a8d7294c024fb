package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Access;
import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.linux.Membarrier;
import dev.verbena.runtime.Backoff;
import dev.verbena.soft.Key;
import dev.verbena.soft.Transfers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Reads, writes and atomics on the peer's mapped memory: the fast way.
 *
 * <p>Once an end has disconnected, its memory must stay still. So an access raises a flag and then
 * checks that the peer has not ended, and an end that has ended waits for that flag to fall. Where
 * both have {@link Membarrier}, the fence between those steps is paid only by the one that ends.
 *
 * <p>A window is only ever read here, and its owner does not wait. The reader checks after the copy
 * that the window is still open, and otherwise wipes what it copied and fails.
 */
final class DirectAccess {
  /** A running peer needs milliseconds for a step; one that is stopped is not waited for. */
  static final long LONGEST_WAIT_NS = 250_000_000;

  private static final int WIPE_BYTES = 16 << 10;
  private static final int READ = Key.bit(Access.REMOTE_READ);
  private static final int WRITE = Key.bit(Access.REMOTE_WRITE);
  private static final int ATOMIC = Key.bit(Access.REMOTE_ATOMIC);

  private final SendArea own;
  private final SendArea peer;
  private final Mappings mappings;
  private final boolean bothHaveMembarrier;
  private final MemorySegment found = Arena.ofAuto().allocate(JAVA_LONG);
  private final WindowTable windows;

  // The window that find last returned the region of.
  private long windowEntry;
  private long windowOffset;
  private boolean windowClosed;

  DirectAccess(SendArea own, SendArea peer, Mappings mappings, boolean bothHaveMembarrier) {
    this.own = own;
    this.peer = peer;
    this.mappings = mappings;
    windows = new WindowTable(peer);
    this.bothHaveMembarrier = bothHaveMembarrier;
  }

  /** Returns the mapping that allows all of a request, or null to leave the verdict to the peer. */
  @Nullable Mapping find(SendRequest request) {
    Mapping mapping = mappings.withKey(request.remoteKey());
    if (mapping == null) {
      return request.operation() == Operation.READ ? findWindow(request) : null;
    }
    long offset = request.remoteAddress() - mapping.address;
    Operation operation = request.operation();
    int needed = operation == Operation.WRITE ? WRITE : operation == Operation.READ ? READ : ATOMIC;
    return (mapping.access & needed) != 0
            && Key.fits(offset, request.length(), mapping.memory.byteSize())
            && (needed != ATOMIC || offset % Long.BYTES == 0)
        ? mapping
        : null;
  }

  /**
   * Runs part of a request, which must be the oldest unfinished. Returns false, having done nothing
   * to the peer's memory that matters, if the peer has ended or the local memory is gone.
   */
  boolean run(Mapping mapping, SendRequest request, long position, long length) {
    if (mapping.key == 0) {
      return readWindow(mapping, request, position, length);
    }
    own.setTouching(1);
    try {
      if (!bothHaveMembarrier) {
        VarHandle.fullFence();
      }
      return peer.ending() == 0 && access(mapping, request, position, length);
    } finally {
      own.setTouching(0);
    }
  }

  /** Returns why {@link #run} returned false. */
  Fault whyStopped() {
    int ending = peer.ending();
    return ending != 0
        ? Fault.peerEnded(ending)
        : Fault.ofSend(windowClosed ? Status.REMOTE_ACCESS_ERROR : Status.LOCAL_PROTECTION_ERROR);
  }

  boolean isWindow(SendRequest request) {
    return windows.find(request.remoteKey()) != WindowTable.NONE;
  }

  /** Follows this end's {@link SendArea#setEnding}: waits out an access that the peer is making. */
  void awaitPeer() {
    if (bothHaveMembarrier) {
      Membarrier.allProcesses();
    }
    Backoff.await(() -> !peer.isTouching(), LONGEST_WAIT_NS);
  }

  private @Nullable Mapping findWindow(SendRequest request) {
    windowEntry = windows.find(request.remoteKey());
    Mapping region =
        windowEntry == WindowTable.NONE
            ? null
            : mappings.inSlot(windows.slot(windowEntry), windows.serial(windowEntry));
    if (region == null || region.key != 0) {
      return null;
    }
    windowOffset = windows.offsetOf(windowEntry, region, request.remoteAddress(), request.length());
    return windowOffset < 0 ? null : region;
  }

  private boolean readWindow(Mapping region, SendRequest request, long position, long length) {
    if (peer.ending() != 0
        || !Transfers.scatter(
            region.memory, windowOffset + position, request.pieces(), position, length)) {
      return false;
    }
    VarHandle.acquireFence();
    windowClosed = !windows.holds(windowEntry, request.remoteKey()) || peer.ending() != 0;
    if (windowClosed) {
      MemorySegment zeros = MemorySegment.ofArray(new byte[WIPE_BYTES]);
      for (long done = 0; done < length; done += WIPE_BYTES) {
        long count = Math.min(WIPE_BYTES, length - done);
        Transfers.scatter(zeros, 0, request.pieces(), position + done, count);
      }
    }
    return !windowClosed;
  }

  private boolean access(Mapping mapping, SendRequest request, long position, long length) {
    long offset = request.remoteAddress() - mapping.address + position;
    if (request.operation() == Operation.WRITE) {
      // A reader that sees this write must see those before it.
      VarHandle.releaseFence();
      return Transfers.gather(request, position, mapping.memory, offset, length);
    } else if (request.operation() == Operation.READ) {
      // A read sees the writes posted before it, and nothing older than earlier reads saw.
      VarHandle.acquireFence();
      return Transfers.scatter(mapping.memory, offset, request.pieces(), position, length);
    }
    return atomic(mapping, request, offset);
  }

  private boolean atomic(Mapping mapping, SendRequest request, long offset) {
    if (!Transfers.isOpen(request.pieces())) {
      return false;
    }
    boolean swap = request.operation() == Operation.COMPARE_AND_SWAP;
    found.set(
        JAVA_LONG,
        0,
        Transfers.atomic(mapping.memory, offset, swap, request.expected(), request.operand()));
    return Transfers.scatter(found, 0, request.pieces(), 0, Long.BYTES);
  }
}
