package dev.verbena.iwarp.engine;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * A {@link ByteStream}'s way to move a list of ranges with no buffer for each. A transfer throws
 * {@link IllegalStateException}, and moves nothing, if the memory of a range has gone.
 */
public interface VectorStream {
  /** The longest list. */
  int MOST_RANGES = BufferList.MOST_BUFFERS;

  void clear();

  void add(MemorySegment memory, long offset, int length);

  /** Returns the number of bytes read, or -1 at the end of the stream. */
  long read() throws IOException;

  long write() throws IOException;
}
