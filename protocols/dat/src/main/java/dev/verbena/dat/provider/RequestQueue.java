package dev.verbena.dat.provider;

import dev.verbena.core.Access;
import dev.verbena.core.Connection;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.Window;
import dev.verbena.core.Work;
import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.DtoType;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.LocalTriplet;
import dev.verbena.dat.RemoteTriplet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A connection's requests. The cookie is the verbs' id, so a post keeps nothing but a count: those
 * that ask for a completion complete in order, which tells when all have finished.
 */
public final class RequestQueue {
  private static final long MARKER_ID = 0xd47a_d15c_044e_c7edL;

  /**
   * After a failure everything is flushed: the queue is never full, and has nothing to wait for.
   */
  private static final long FAILED = Long.MAX_VALUE;

  private final Connection connection;
  private final ZoneImpl zone;
  private final int deviceIndex;
  private final boolean threadSafe;
  private final int depth;

  // The verbs complete a write alike with and without immediate data, and DAT does not.
  private final boolean[] immediates;

  private final AtomicLong completed = new AtomicLong();
  private volatile boolean markerPosted;

  // The poster's own.
  private long signalled;
  private boolean lastWasSuppressed;

  RequestQueue(Connection connection, ZoneImpl zone, int deviceIndex) {
    this.connection = connection;
    this.zone = zone;
    this.deviceIndex = deviceIndex;
    threadSafe = zone.adapter.threadSafe;
    depth = connection.options().sendDepth();
    immediates = new boolean[2 * Integer.highestOneBit(depth)];
  }

  /** The operand is the immediate data, the addend or the update; a send has no remote segment. */
  public boolean post(
      DtoType type,
      LocalMemoryRegion region,
      long offset,
      long length,
      long cookie,
      RemoteTriplet remote,
      long operand,
      long expected,
      CompletionFlags flags) {
    Region part = LocalRegionImpl.part(region, offset, length, fetches(type), zone, deviceIndex);
    try {
      if (!threadSafe) {
        return finish(
            connection.work(cookie).data(part, offset, length),
            type,
            length,
            remote,
            operand,
            expected,
            flags);
      }
      synchronized (this) {
        return finish(
            connection.work(cookie).data(part, offset, length),
            type,
            length,
            remote,
            operand,
            expected,
            flags);
      }
    } catch (RdmaException | IllegalArgumentException e) {
      throw Errors.translate(e);
    }
  }

  public boolean post(
      DtoType type,
      List<LocalTriplet> segments,
      long cookie,
      RemoteTriplet remote,
      long operand,
      CompletionFlags flags) {
    if (!threadSafe) {
      return gather(type, segments, cookie, remote, operand, flags);
    }
    synchronized (this) {
      return gather(type, segments, cookie, remote, operand, flags);
    }
  }

  synchronized Window bind(LocalTriplet memory, boolean written, Access[] access) {
    Region part =
        LocalRegionImpl.part(
            memory.region(), memory.offset(), memory.length(), written, zone, deviceIndex);
    try {
      return connection.bind(part, memory.offset(), memory.length(), access);
    } catch (RdmaException | IllegalArgumentException e) {
      throw Errors.translate(e);
    }
  }

  /**
   * Returns whether every request has finished, once the program has stopped posting. Suppressed
   * ones finish unseen, so an empty write follows them, whose key no peer checks (IBA 9.3.3,
   * C9-88).
   */
  synchronized boolean drain() {
    if (lastWasSuppressed) {
      markerPosted = true;
      finish(
          connection.work(MARKER_ID),
          DtoType.RDMA_WRITE,
          0,
          EndpointImpl.NOWHERE,
          0,
          0,
          CompletionFlags.DEFAULT);
    }
    return !lastWasSuppressed && completed.getAcquire() >= signalled;
  }

  boolean isMarker(long id) {
    return id == MARKER_ID && markerPosted;
  }

  /** Counts a request that succeeded, and returns whether it had immediate data. */
  boolean succeeded() {
    long number = completed.getPlain();
    boolean immediate = immediates[(int) number & (immediates.length - 1)];
    completed.setRelease(number + 1);
    return immediate;
  }

  void failed() {
    completed.setRelease(FAILED);
  }

  private boolean gather(
      DtoType type,
      List<LocalTriplet> segments,
      long cookie,
      RemoteTriplet remote,
      long operand,
      CompletionFlags flags) {
    try {
      Work work = connection.work(cookie);
      long length = 0;
      for (int i = 0; i < segments.size(); i++) {
        LocalTriplet each = segments.get(i);
        work.data(
            LocalRegionImpl.part(
                each.region(), each.offset(), each.length(), fetches(type), zone, deviceIndex),
            each.offset(),
            each.length());
        length += each.length();
      }
      return finish(work, type, length, remote, operand, 0, flags);
    } catch (RdmaException | IllegalArgumentException e) {
      throw Errors.translate(e);
    }
  }

  private boolean finish(
      Work work,
      DtoType type,
      long length,
      RemoteTriplet remote,
      long operand,
      long expected,
      CompletionFlags flags) {
    if (type != DtoType.SEND && length > remote.length()) {
      throw tooShort(length, remote);
    }
    boolean suppressed = flags.has(CompletionFlags.SUPPRESS);
    if (suppressed) {
      work.unsignalled();
    } else if (signalled - completed.getAcquire() >= depth) {
      return false;
    } else {
      immediates[(int) signalled & (immediates.length - 1)] = type == DtoType.RDMA_WRITE_IMMEDIATE;
    }
    if (flags.has(CompletionFlags.SOLICITED_WAIT)) {
      work.solicited();
    }
    if (flags.has(CompletionFlags.BARRIER_FENCE)) {
      work.fenced();
    }
    if (!(type == DtoType.SEND ? work.send() : reach(work, type, remote, operand, expected))) {
      return false;
    }
    lastWasSuppressed = suppressed;
    signalled += suppressed ? 0 : 1;
    return true;
  }

  private static boolean reach(
      Work work, DtoType type, RemoteTriplet remote, long operand, long expected) {
    long address = remote.address();
    int key = remote.context();
    return switch (type) {
      case RDMA_WRITE -> work.write(address, key);
      case RDMA_READ -> work.read(address, key);
      case RDMA_WRITE_IMMEDIATE ->
          work.writeWithImmediate(address, key, Wire.immediate((int) operand));
      case COMPARE_AND_SWAP -> work.compareAndSwap(address, key, expected, operand);
      case FETCH_AND_ADD -> work.fetchAndAdd(address, key, operand);
      case SEND, RECEIVE, RECEIVE_IMMEDIATE -> throw new AssertionError(type);
    };
  }

  private static boolean fetches(DtoType type) {
    return type == DtoType.RDMA_READ
        || type == DtoType.COMPARE_AND_SWAP
        || type == DtoType.FETCH_AND_ADD;
  }

  private static DatException tooShort(long length, RemoteTriplet remote) {
    return new DatException(
        DatException.Type.LENGTH_ERROR,
        Subtype.NO_SUBTYPE,
        "The transfer has %d bytes and the remote segment only %d"
            .formatted(length, remote.length()),
        "Move fewer bytes, or have the peer offer more.");
  }
}
