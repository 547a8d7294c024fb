package dev.verbena.transport;

import dev.verbena.core.RdmaException;
import dev.verbena.runtime.CreditWindow;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of a {@link Messenger}. Frames wait in their receive buffers until the program
 * takes them, and a large message is fetched when its turn comes. Its monitor guards it.
 */
final class Inbox {
  private final Peer peer;
  private final int limit;
  private final Buffer credit;
  private final Queue<Buffer> frames = new ArrayDeque<>(Frames.WINDOW);
  private final CreditWindow window = new CreditWindow(0, Frames.WINDOW);
  private final OnSuccess<Data> onFrame;
  private final OnSuccess<Data> onFetched;
  private final OnSuccess<Data> onCreditSent = Messenger.direct((_, _) -> creditSent());
  private @Nullable Buffer landing;
  private boolean fetching;
  private boolean fetched;
  private boolean creditDue;
  private boolean creditUnderWay;

  Inbox(Peer peer, int limit, Buffer credit, OnSuccess<Data> onFrame, Runnable onReady) {
    this.peer = peer;
    this.limit = limit;
    this.credit = credit;
    this.onFrame = onFrame;
    onFetched =
        Messenger.direct(
            (_, _) -> {
              fetched();
              onReady.run();
            });
  }

  void post(Buffer frame) {
    attempt(Op.RECEIVE, frame, null, onFrame);
  }

  /** Takes a message's frame, and returns what is wrong with it, if anything. */
  synchronized @Nullable String add(Buffer frame) {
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

  synchronized boolean isEmpty() {
    return frames.isEmpty();
  }

  /** Returns the oldest message if all of it is here. It stays valid until {@link #consume}. */
  synchronized @Nullable MemorySegment peek() {
    Buffer frame = frames.peek();
    if (frame == null || (isLarge(frame) && !fetched)) {
      return null;
    }
    return isLarge(frame)
        ? Objects.requireNonNull(landing).memory().asSlice(0, length(frame))
        : frame.memory().asSlice(Frames.HEADER, length(frame));
  }

  synchronized void consume() {
    Buffer frame = frames.remove();
    window.replenish();
    // The sender's ring is scarcer than its window, so a large message is answered at once.
    creditDue |= window.owed() >= Frames.WINDOW / 2 || isLarge(frame);
    fetching = false;
    fetched = false;
    post(frame);
    sendCreditIfDue();
    fetchIfNext();
  }

  /** Speaks at once, since on iWARP the end that accepted may not speak first. */
  synchronized void open() {
    creditDue = true;
    sendCreditIfDue();
  }

  synchronized void free() {
    frames.clear();
    if (landing != null) {
      landing.close();
    }
  }

  private synchronized void fetched() {
    fetched = true;
  }

  private synchronized void creditSent() {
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
      attempt(Op.SEND, credit, null, onCreditSent);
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
      attempt(Op.READ, into.length(source.size()), source, onFetched);
    } catch (RdmaException noMemory) {
      peer.link.abort(noMemory);
    }
  }

  /** It doubles as messages grow, so that a high limit costs nothing until it is used. */
  private Buffer landingFor(long length) {
    if (landing == null || landing.capacity() < length) {
      if (landing != null) {
        landing.close();
      }
      landing =
          Memory.allocate(peer.contexts, Math.clamp(2 * Long.highestOneBit(length), 1, limit))
              .whole();
    }
    return landing;
  }

  private void attempt(int kind, Buffer data, @Nullable RemoteBuffer from, OnSuccess<Data> then) {
    try {
      peer.post(kind, data, from, then, OnError.ignore());
    } catch (RdmaException _) {
      // The connection has ended, and what has arrived can still be taken.
    }
  }

  private static boolean isLarge(Buffer frame) {
    return Frames.type(frame) == Frames.LARGE;
  }

  private static long length(Buffer frame) {
    return isLarge(frame) ? Frames.number(frame) : frame.length() - Frames.HEADER;
  }
}
