package dev.verbena.iwarp.engine;

import dev.verbena.core.spi.Pieces;
import dev.verbena.soft.SoftDevice;
import dev.verbena.soft.SoftRegion;
import dev.verbena.soft.Transfers;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The buffers of one gathering write or scattering read. It keeps its views of regions. */
final class BufferList {
  /** What a transfer returns if a region's memory has gone. Nothing has moved then. */
  static final int GONE = -2;

  private static final int MOST_RANGES = Framing.RUN_FRAMES + SoftDevice.MAX_PIECES;

  /** A buffer is indexed with an int, so a view shows a large region from a multiple of this. */
  private static final long VIEW_STEP = 1 << 30;

  private final ByteBuffer[] buffers = new ByteBuffer[MOST_RANGES + Framing.RUN_FRAMES + 1];
  private final ByteBuffer[] views = new ByteBuffer[MOST_RANGES];
  private final SoftRegion[] regions = new SoftRegion[MOST_RANGES];
  private final long[] bases = new long[MOST_RANGES];
  private int count;
  private int ranges;

  void clear() {
    count = 0;
    ranges = 0;
  }

  void add(ByteBuffer buffer) {
    buffers[count++] = buffer;
  }

  /** Adds one frame's worth of a request's data. */
  void add(Pieces pieces, long position, int length) {
    long skip = position;
    for (int i = 0, left = length; left > 0; i++) {
      int part = Math.clamp(pieces.length(i) - skip, 0, left);
      if (part > 0) {
        add(view(Transfers.region(pieces, i), pieces.offset(i) + skip, part));
        left -= part;
      }
      skip = Math.max(0, skip - pieces.length(i));
    }
  }

  /** Returns what the stream does, or {@link #GONE}. */
  long transfer(ByteStream stream, Pieces pieces, boolean inward) throws IOException {
    if (!Transfers.isOpen(pieces)) {
      return GONE;
    }
    try {
      if (!inward) {
        return stream.write(buffers, count);
      }
      return count == 1 ? stream.read(buffers[0]) : stream.read(buffers, count);
    } catch (IllegalStateException arenaClosed) {
      return GONE;
    }
  }

  private ByteBuffer view(SoftRegion region, long offset, int length) {
    int index = ranges++;
    long base = offset & -VIEW_STEP;
    if (regions[index] != region || bases[index] != base) {
      long size = Math.min(region.size() - base, VIEW_STEP + (1 << 16));
      views[index] = region.memory().asSlice(base, size).asByteBuffer();
      regions[index] = region;
      bases[index] = base;
    }
    int from = (int) (offset - base);
    return views[index].limit(from + length).position(from);
  }
}
