package dev.verbena.ibverbs.queue;

import dev.verbena.core.spi.Pieces;
import dev.verbena.ibverbs.memory.IbverbsRegion;
import org.jspecify.annotations.Nullable;

/**
 * The keys under which an iWARP card places the data of a send queue's reads.
 *
 * <p>The peer is told a read's key and answers with a write to it, so the key must allow remote
 * writes. Were it the region's, the peer could write anywhere in the region, for ever. So a read
 * into a region that does not allow that anyway gets a key for its own bytes and its own lifetime.
 */
final class ReadSinks {
  private final @Nullable IbverbsRegion[] regions;
  private final int[] keys;

  ReadSinks(int slots) {
    regions = new IbverbsRegion[slots];
    keys = new int[slots];
  }

  /** Returns the key for the read that will have this slot. For the posting thread. */
  int open(int slot, Pieces pieces) {
    IbverbsRegion region = (IbverbsRegion) pieces.region(0);
    if (region.takesReads()) {
      return region.localKey();
    }
    keys[slot] = region.openSink(pieces.offset(0), pieces.length(0));
    regions[slot] = region;
    return keys[slot];
  }

  /** Ends the key of a finished request, if it has one. */
  void close(int slot) {
    IbverbsRegion region = regions[slot];
    if (region != null) {
      regions[slot] = null;
      region.closeSink(keys[slot]);
    }
  }
}
