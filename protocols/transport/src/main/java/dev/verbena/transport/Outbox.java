package dev.verbena.transport;

import dev.verbena.core.Access;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a {@link Messenger}. A small message is copied into a frame; a large one into
 * a ring, where it stays until the peer has fetched and consumed it.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // Each count has one writer at a time.
final class Outbox {
  private final Peer peer;
  private final Buffer[] frames;
  private final OnSuccess<Data> onSent;
  // For each message in the window: how much of the ring was ever used before it.
  private final long[] ringBefore = new long[Frames.WINDOW];
  private @Nullable Buffer ring;
  private @Nullable RemoteBuffer ringLocation;
  private long ringUsed;
  private volatile long sent;
  private volatile long lastLarge;
  // Only the polling thread changes these.
  private volatile long completed;
  private volatile long consumed;

  Outbox(Peer peer, Buffer[] frames, OnSuccess<Data> onSent) {
    this.peer = peer;
    this.frames = frames;
    this.onSent = onSent;
  }

  /** Returns false if there is no room. The caller is the only one here, and checked the length. */
  boolean offer(MemorySegment message, long offset, int length, int limit) {
    if (sent - Math.min(completed, consumed) >= Frames.WINDOW) {
      return false;
    }
    int slot = (int) (sent % Frames.WINDOW);
    Buffer frame = frames[slot];
    ringBefore[slot] = ringUsed;
    if (length <= Frames.MAX_SMALL) {
      MemorySegment.copy(message, offset, frame.memory(), Frames.HEADER, length);
      Frames.write(frame, Frames.SMALL, 0, Frames.HEADER + length);
    } else if (!stage(frame, message, offset, length, limit)) {
      return false;
    }
    sent = sent + 1;
    peer.send(frame, onSent, OnError.ignore());
    return true;
  }

  void frameSent() {
    completed = completed + 1;
  }

  /** Takes the peer's count, and returns false if it is one that cannot be. */
  boolean credit(int count) {
    int more = count - (int) consumed;
    if (more < 0 || more > sent - consumed) {
      return false;
    }
    consumed = consumed + more;
    return true;
  }

  /** Returns whether the peer has yet to fetch something. */
  boolean isLending() {
    return consumed < lastLarge;
  }

  /** Returns how many messages have not reached the peer, or wait behind one that it must fetch. */
  long undelivered() {
    return sent - (isLending() ? consumed : Math.max(completed, consumed));
  }

  void free() {
    if (ring != null) {
      ring.close();
    }
  }

  private boolean stage(Buffer frame, MemorySegment message, long offset, int length, int size) {
    if (ring == null || ringLocation == null) {
      ring = Memory.allocate(peer.contexts, size, Access.REMOTE_READ).whole();
      ringLocation = peer.locate(ring);
    }
    long oldest = ringBefore[(int) (consumed % Frames.WINDOW)];
    long start = ringUsed;
    boolean empty = oldest == start;
    // A message is never split, and an empty ring starts over so that it stays in the cache.
    if (empty || start % size + length > size) {
      start = Math.ceilDiv(start, size) * size;
    }
    if (!empty && start + length - oldest > size) {
      return false;
    }
    MemorySegment.copy(message, offset, ring.memory(), start % size, length);
    Frames.writeLarge(frame, length, ringLocation.address() + start % size, ringLocation.key());
    if (empty) {
      Arrays.fill(ringBefore, start);
    }
    ringUsed = start + length;
    lastLarge = sent + 1;
    return true;
  }
}
