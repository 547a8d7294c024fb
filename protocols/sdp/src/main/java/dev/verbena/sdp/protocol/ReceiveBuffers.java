package dev.verbena.sdp.protocol;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The receive buffers, whose number is the window. A busy stream gets one more block of them. On a
 * long path the blocks double while the writer runs out of credits and the reader keeps up.
 *
 * <p>A posted receive cannot be taken back. So the window shrinks by retiring each unwanted buffer
 * once a message has used it, and a block is freed when all of its buffers are retired.
 */
final class ReceiveBuffers {
  private static final long ALL_RETIRED = (1L << Layout.BUFFERS_PER_BLOCK) - 1;

  private final Layout layout;
  private final Verbs verbs;
  private final Credits credits;
  private final @Nullable ByteBuffer[] blocks;

  /** A bit for each buffer of each block. */
  private final long[] retired;

  private int wantedBlocks;
  private boolean allocating;
  private boolean refused;
  private long load;
  private long loadWhileStarved;

  ReceiveBuffers(ByteBuffer first, Layout layout, Verbs verbs, Credits credits) {
    this.layout = layout;
    this.verbs = verbs;
    this.credits = credits;
    blocks = new ByteBuffer[1 + layout.mostReceiveBlocks()];
    retired = new long[blocks.length];
    blocks[0] = first;
  }

  /** Returns the block that holds a buffer. */
  ByteBuffer memory(int buffer) {
    return Objects.requireNonNull(blocks[Layout.blockOf(buffer)]);
  }

  /** Takes back a buffer that is empty again. */
  void repost(int buffer) {
    int block = Layout.blockOf(buffer);
    if (block <= wantedBlocks) {
      credits.window.replenish();
      verbs.receive(buffer, block, layout.buffer(buffer), layout.bufferSize());
      return;
    }
    credits.buffers--;
    retired[block] |= 1L << Layout.placeOf(buffer);
    if (retired[block] == ALL_RETIRED) {
      blocks[block] = null;
      verbs.free(block);
    }
  }

  /** Notes a message with data, and how many buffers now hold what is unread. */
  void arrived(int length, int unreadBuffers) {
    load += Outbox.load(length);
    if (credits.wasPeerStarved()) {
      loadWhileStarved += Outbox.load(length);
    }
    // As with TCP, a writer may get well ahead of a program that does not read yet.
    if (loadWhileStarved >= layout.payload() || unreadBuffers > 1) {
      widen();
    }
  }

  /** Asks for the window of a busy stream, if it has less. */
  void widen() {
    if (wantedBlocks == 0) {
      resize(1);
    }
  }

  /** Notes that the program has read all that has arrived. */
  void drained() {
    if (loadWhileStarved > 0 && wantedBlocks > 0 && !allocating) {
      int most = Math.clamp(credits.roundTrip.length(), 1, layout.mostReceiveBlocks());
      resize(Math.min(2 * wantedBlocks, most));
    }
  }

  /** Takes a block that was asked for, or null if there is no memory for it. */
  void allocated(int block, @Nullable ByteBuffer memory) {
    allocating = false;
    if (memory == null) {
      refused = true;
      wantedBlocks = Math.min(wantedBlocks, block - 1);
    } else if (block > wantedBlocks) {
      verbs.free(block);
    } else {
      blocks[block] = memory;
      retired[block] = ALL_RETIRED;
    }
    resize(wantedBlocks);
  }

  /** Starts to retire the added buffers if little has come since the last call, and says so. */
  boolean shrinkIfIdle(boolean mayShrink) {
    boolean idle = mayShrink && load < Outbox.IDLE_LOAD && credits.buffers > Layout.FIRST_BUFFERS;
    load = 0;
    refused = false;
    if (idle) {
      resize(0);
    }
    return idle;
  }

  boolean isGrown() {
    return credits.buffers > Layout.FIRST_BUFFERS;
  }

  private void resize(int wanted) {
    wantedBlocks = refused ? Math.min(wanted, wantedBlocks) : wanted;
    loadWhileStarved = 0;
    for (int block = 1; block <= wantedBlocks; block++) {
      if (blocks[block] != null) {
        for (; retired[block] != 0; retired[block] &= retired[block] - 1) {
          credits.buffers++;
          repost(Layout.buffers(block - 1) + Long.numberOfTrailingZeros(retired[block]));
        }
      } else if (!allocating) {
        allocating = true;
        verbs.allocate(block, Layout.BUFFERS_PER_BLOCK * layout.stride());
      }
    }
  }
}
