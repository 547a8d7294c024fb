package dev.verbena.transport.messenger;

import dev.verbena.core.RdmaException;
import dev.verbena.runtime.CreditWindow;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.Messenger;
import dev.verbena.transport.RemoteBuffer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of a {@link Messenger}. Frames wait in their receive buffers until the program
 * takes them, and a large message is fetched when its turn comes. Its monitor guards it.
 */
public final class Inbox {
  private final FrameChannel channel;
  private final int limit;
  private final Buffer credit;
  private final Queue<Buffer> frames = new ArrayDeque<>(Frames.WINDOW);
  private final CreditWindow window = new CreditWindow(0, Frames.WINDOW);
  private @Nullable Buffer landing;
  private boolean fetching;
  private boolean fetched;
  private boolean creditDue;
  private boolean creditUnderWay;

  public Inbox(FrameChannel channel, int limit, Buffer credit) {
    this.channel = channel;
    this.limit = limit;
    this.credit = credit;
  }

  /** Takes a message's frame, and returns what is wrong with it, if anything. */
  public synchronized @Nullable String add(Buffer frame) {
    long length = length(frame);
    if (!window.arrive()) {
      return "sent more messages than it had credit for";
    } else if (isLarge(frame) && frame.length() != Frames.LARGE_BYTES) {
      return "sent a frame of the wrong length";
    } else if (length < 0 || length > limit) {
      return "sent a message of " + length + " bytes, where the limit is " + limit;
    }
    frames.add(frame);
    fetchIfNext();
    return null;
  }

  public synchronized boolean isEmpty() {
    return frames.isEmpty();
  }

  /** Returns the oldest message if all of it is here. It stays valid until {@link #consume}. */
  public synchronized @Nullable MemorySegment peek() {
    Buffer frame = frames.peek();
    if (frame == null || (isLarge(frame) && !fetched)) {
      return null;
    }
    return isLarge(frame)
        ? Objects.requireNonNull(landing).memory().asSlice(0, length(frame))
        : frame.memory().asSlice(Frames.HEADER, length(frame));
  }

  public synchronized void consume() {
    Buffer frame = frames.remove();
    window.replenish();
    // The sender's ring is scarcer than its window, so a large message is answered at once.
    creditDue |= window.owed() >= Frames.WINDOW / 2 || isLarge(frame);
    fetching = false;
    fetched = false;
    channel.receive(frame);
    sendCreditIfDue();
    fetchIfNext();
  }

  /** Speaks at once, since on iWARP the end that accepted may not speak first. */
  public synchronized void open() {
    creditDue = true;
    sendCreditIfDue();
  }

  public synchronized void free() {
    frames.clear();
    if (landing != null) {
      landing.close();
    }
  }

  public synchronized void fetched() {
    fetched = true;
  }

  public synchronized void creditSent() {
    creditUnderWay = false;
    sendCreditIfDue();
  }

  private void sendCreditIfDue() {
    if (creditDue && !creditUnderWay) {
      creditDue = false;
      creditUnderWay = true;
      window.advertise();
      long consumed = window.received() - frames.size();
      Frames.write(credit, Frames.CREDIT, (int) consumed, Frames.HEADER);
      channel.sendCredit(credit);
    }
  }

  private void fetchIfNext() {
    Buffer frame = frames.peek();
    if (frame == null || !isLarge(frame) || fetching) {
      return;
    }
    fetching = true;
    try {
      Buffer into = landingFor(length(frame));
      RemoteBuffer source =
          new RemoteBuffer(Frames.address(frame), Frames.key(frame), length(frame));
      channel.fetch(into.length(source.size()), source);
    } catch (RdmaException noMemory) {
      channel.abort(noMemory);
    }
  }

  /** It doubles as messages grow, so that a high limit costs nothing until it is used. */
  private Buffer landingFor(long length) {
    if (landing == null || landing.capacity() < length) {
      if (landing != null) {
        landing.close();
      }
      landing = channel.allocate(Math.clamp(2 * Long.highestOneBit(length), 1, limit));
    }
    return landing;
  }

  private static boolean isLarge(Buffer frame) {
    return Frames.type(frame) == Frames.LARGE;
  }

  private static long length(Buffer frame) {
    return isLarge(frame) ? Frames.number(frame) : frame.length() - Frames.HEADER;
  }
}
