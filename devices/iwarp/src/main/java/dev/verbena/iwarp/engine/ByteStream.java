package dev.verbena.iwarp.engine;

import java.io.IOException;
import java.nio.ByteBuffer;

/** An ordered stream of bytes each way. Each call moves what it can at once, perhaps nothing. */
public interface ByteStream {
  /** Returns the number of bytes read, or -1 at the end of the stream. */
  int read(ByteBuffer buffer) throws IOException;

  /** Reads into the first {@code count} buffers in turn. */
  long read(ByteBuffer[] buffers, int count) throws IOException;

  int write(ByteBuffer buffer) throws IOException;

  long write(ByteBuffer[] buffers, int count) throws IOException;
}
