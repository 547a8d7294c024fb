package dev.verbena.transport.messenger;

import dev.verbena.core.Access;
import dev.verbena.runtime.CreditWindow;
import dev.verbena.runtime.SlotRing;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.Messenger;
import dev.verbena.transport.RemoteBuffer;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a {@link Messenger}. A small message is copied into a frame; a large one into
 * a ring, where it stays until the peer has fetched and consumed it.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // Each count has one writer at a time.
public final class Outbox {
  private final FrameChannel channel;
  private final Buffer[] frames;
  private final CreditWindow window = new CreditWindow(Frames.WINDOW, 0);
  private @Nullable Ring ring;
  private volatile long lastLarge;
  private boolean writing;
  // Only the polling thread changes this.
  private volatile long completed;

  /**
   * Where large messages wait.
   *
   * @param messages the number of the message in each slot
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Ring(Buffer buffer, RemoteBuffer location, SlotRing slots, long[] messages) {}

  public Outbox(FrameChannel channel, Buffer[] frames) {
    this.channel = channel;
    this.frames = frames;
  }

  /**
   * Sends what the writer writes, or without one a copy of the message. Returns false if there is
   * no room. The caller is the only one here, and checked the length.
   */
  public boolean offer(
      MemorySegment message, int length, Messenger.@Nullable Writer writer, int limit) {
    if (writing) {
      throw new IllegalStateException("A writer cannot send on the messenger that it writes for");
    }
    long sent = window.sent();
    if (window.available() == 0 || sent - completed >= Frames.WINDOW) {
      return false;
    }
    Buffer frame = frames[(int) (sent % Frames.WINDOW)];
    if (length <= Frames.MAX_SMALL) {
      fill(frame, Frames.HEADER, message, length, writer);
      Frames.write(frame, Frames.SMALL, 0, Frames.HEADER + length);
    } else if (!stage(frame, message, length, writer, limit)) {
      return false;
    }
    window.spend();
    channel.send(frame);
    return true;
  }

  public void frameSent() {
    completed = completed + 1;
  }

  /** Takes the peer's count, and returns false if it is one that cannot be. */
  public boolean credit(int count) {
    return window.acknowledge(count);
  }

  /** Returns whether the peer has yet to fetch something. */
  public boolean isLending() {
    return window.acknowledged() < lastLarge;
  }

  /** Returns how many messages have not reached the peer, or wait behind one that it must fetch. */
  public long undelivered() {
    long consumed = window.acknowledged();
    return window.sent() - (isLending() ? consumed : Math.max(completed, consumed));
  }

  public void free() {
    if (ring != null) {
      ring.buffer.close();
    }
  }

  private void fill(
      Buffer into,
      int start,
      MemorySegment message,
      int length,
      Messenger.@Nullable Writer writer) {
    if (writer == null) {
      MemorySegment.copy(message, 0, into.memory(), start, length);
      return;
    }
    writing = true;
    try {
      writer.write(into.memory().asSlice(start, length));
    } finally {
      writing = false;
    }
  }

  private boolean stage(
      Buffer frame,
      MemorySegment message,
      int length,
      Messenger.@Nullable Writer writer,
      int size) {
    if (ring == null) {
      Buffer buffer = channel.allocate(size, Access.REMOTE_READ);
      SlotRing slots = new SlotRing(Frames.WINDOW, size, 1);
      ring = new Ring(buffer, channel.locate(buffer), slots, new long[Frames.WINDOW]);
    }
    SlotRing slots = ring.slots;
    while (!slots.isEmpty()
        && ring.messages[(int) (slots.released() % Frames.WINDOW)] <= window.acknowledged()) {
      slots.releaseBefore(slots.released() + 1);
    }
    int start = slots.add(length);
    if (start == SlotRing.FULL) {
      return false;
    }
    // If this throws, the slot keeps the number of a consumed message, and so is freed in its turn.
    fill(ring.buffer, start, message, length, writer);
    Frames.writeLarge(frame, length, ring.location.address() + start, ring.location.key());
    lastLarge = window.sent() + 1;
    ring.messages[(int) ((slots.added() - 1) % Frames.WINDOW)] = lastLarge;
    return true;
  }
}
