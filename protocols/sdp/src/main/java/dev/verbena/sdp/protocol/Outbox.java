package dev.verbena.sdp.protocol;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The data that was written and has not finished leaving. It is in a ring whose size follows the
 * load and the path. When another ring takes over, the old one drains and is then freed.
 */
final class Outbox {
  /** A direction with less {@link #load} than this between two checks is idle. */
  static final int IDLE_LOAD = 32 << 10;

  private static final int LEAST_LOAD = 1 << 10;
  private static final int GROWTH = 8;

  /** From a signalled send to its completion, which is how long a message stays in the ring. */
  final RoundTripTimer roundTrip;

  private final Layout layout;
  private final Verbs verbs;
  private final int peerBufferSize;
  private final SendRing smallest;
  private SendRing current;
  private @Nullable SendRing draining;
  private boolean refused;
  private long load;

  Outbox(ByteBuffer memory, Layout layout, Verbs verbs, int peerBufferSize) {
    this.layout = layout;
    this.verbs = verbs;
    this.peerBufferSize = peerBufferSize;
    roundTrip = new RoundTripTimer(verbs);
    smallest = new SendRing(0, memory, layout.ring(), Layout.SMALLEST_RING, 64, peerBufferSize);
    current = smallest;
  }

  /** Weighs a message, so that many small ones count as busy too. */
  static int load(int bytes) {
    return Math.max(bytes, LEAST_LOAD);
  }

  /** Returns how many messages wait to be posted. */
  int waiting() {
    return current.waiting() + (draining == null ? 0 : draining.waiting());
  }

  boolean hasRoom() {
    return current.hasRoomAfter(0);
  }

  int write(ByteBuffer source) {
    int count = current.write(source);
    load += load(count);
    return count;
  }

  /** Returns the ring that has the next message to post. */
  SendRing next() {
    return draining != null && draining.waiting() > 0 ? draining : current;
  }

  /** Returns the size of the ring that should take over before so much is written, or 0. */
  int ringWanted(int bytes) {
    if (draining != null || refused) {
      return 0;
    } else if (current.size < layout.ringSize()) {
      return current.hasRoomAfter(bytes) ? 0 : layout.ringSize();
    }
    long forPath = Long.highestOneBit(Math.min(roundTrip.length(), Layout.LARGEST_RING)) << 20;
    int most = Math.clamp(forPath, layout.ringSize(), layout.largestRing());
    if (current.size >= most) {
      return current.size > most ? most : 0;
    }
    // A ring of messages that wait for credits is the reader's doing, and more would not help.
    boolean limits = !current.hasRoomAfter(bytes) && current.waiting() <= current.inFlight();
    return limits ? Math.min(most, GROWTH * current.size) : 0;
  }

  /** Returns the number for the block of the next ring. */
  int spareBlock() {
    return Layout.FIRST_RING_BLOCK + (current.block == Layout.FIRST_RING_BLOCK ? 1 : 0);
  }

  /** Takes the ring that was wanted, or null if there is no memory for it. */
  void allocated(int block, @Nullable ByteBuffer memory) {
    if (memory == null) {
      refused = true;
    } else if (draining != null) {
      verbs.free(block);
    } else {
      int places = 2 * layout.sendDepth();
      replace(new SendRing(block, memory, 0, memory.capacity(), places, peerBufferSize));
    }
  }

  /** Goes back to the smallest ring if little was written since the last call. */
  void shrinkIfIdle() {
    if (load < IDLE_LOAD && draining == null && current != smallest && current.waiting() == 0) {
      replace(smallest);
    }
    load = 0;
    refused = false;
  }

  boolean isForLongPath() {
    return current.size > layout.ringSize();
  }

  boolean isDraining() {
    return draining != null;
  }

  boolean isGrown() {
    return current != smallest || draining != null;
  }

  /** Returns whether the old ring waits only for the completion of a message after this one. */
  boolean needsCompletionAfter(long number) {
    return draining != null && draining.waiting() == 0 && draining.lastNumber() > number;
  }

  /** Frees the messages up to this number, which the peer has. */
  void acknowledged(long number) {
    current.free(number);
  }

  /** Frees the messages up to this number. The device may read them again until they complete. */
  void completed(long number) {
    current.free(number);
    if (draining != null && draining.waiting() == 0 && draining.lastNumber() <= number) {
      draining.free(number);
      if (draining != smallest) {
        verbs.free(draining.block);
      }
      draining = null;
    }
  }

  private void replace(SendRing ring) {
    draining = current;
    current = ring;
  }
}
