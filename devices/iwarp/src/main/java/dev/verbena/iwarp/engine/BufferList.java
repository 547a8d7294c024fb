package dev.verbena.iwarp.engine;

import dev.verbena.core.spi.Pieces;
import dev.verbena.soft.SoftDevice;
import dev.verbena.soft.SoftRegion;
import dev.verbena.soft.Transfers;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The ranges of one gathering write or scattering read. Unless the stream has a {@link
 * VectorStream} they are buffers, and it keeps its views of regions.
 */
final class BufferList {
  /** What a transfer returns if a region's memory has gone. Nothing has moved then. */
  static final int GONE = -2;

  private static final int MOST_RANGES = Framing.RUN_FRAMES + SoftDevice.MAX_PIECES;

  static final int MOST_BUFFERS = MOST_RANGES + Framing.RUN_FRAMES + 1;

  /** A buffer is indexed with an int, so a view shows a large region from a multiple of this. */
  private static final long VIEW_STEP = 1 << 30;

  private final ByteBuffer[] buffers = new ByteBuffer[MOST_BUFFERS];
  private final ByteBuffer[] views = new ByteBuffer[MOST_RANGES];
  private final SoftRegion[] regions = new SoftRegion[MOST_RANGES];
  private final long[] bases = new long[MOST_RANGES];
  private final ByteStream stream;
  private @Nullable VectorStream vectors;
  private int count;
  private int staged;
  private int ranges;

  BufferList(ByteStream stream) {
    this.stream = stream;
  }

  void clear() {
    count = 0;
    staged = 0;
    ranges = 0;
    vectors = stream.vectors();
    if (vectors != null) {
      vectors.clear();
    }
  }

  void add(StagingBuffer staging, int from, int length) {
    if (vectors != null) {
      vectors.add(staging.memory, from, length);
    } else {
      buffers[count++] = staging.view(staged++, from, length);
    }
  }

  /** Adds one frame's worth of a request's data. */
  void add(Pieces pieces, long position, int length) {
    long skip = position;
    for (int i = 0, left = length; left > 0; i++) {
      int part = Math.clamp(pieces.length(i) - skip, 0, left);
      if (part > 0) {
        add(Transfers.region(pieces, i), pieces.offset(i) + skip, part);
        left -= part;
      }
      skip = Math.max(0, skip - pieces.length(i));
    }
  }

  /** Returns what the stream does, or {@link #GONE}. */
  long transfer(Pieces pieces, boolean inward) throws IOException {
    if (!Transfers.isOpen(pieces)) {
      return GONE;
    }
    try {
      if (vectors != null) {
        return inward ? vectors.read() : vectors.write();
      } else if (!inward) {
        return stream.write(buffers, count);
      }
      return count == 1 ? stream.read(buffers[0]) : stream.read(buffers, count);
    } catch (IllegalStateException arenaClosed) {
      return GONE;
    }
  }

  private void add(SoftRegion region, long offset, int length) {
    if (vectors != null) {
      vectors.add(region.memory(), offset, length);
    } else {
      buffers[count++] = view(region, offset, length);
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
