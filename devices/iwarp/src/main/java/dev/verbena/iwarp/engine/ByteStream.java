package dev.verbena.iwarp.engine;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An ordered stream of bytes each way. Each call moves what it can at once, perhaps nothing. */
public interface ByteStream {
  /** Returns the number of bytes read, or -1 at the end of the stream. */
  int read(ByteBuffer buffer) throws IOException;

  /** Reads into the first {@code count} buffers in turn. */
  long read(ByteBuffer[] buffers, int count) throws IOException;

  int write(ByteBuffer buffer) throws IOException;

  long write(ByteBuffer[] buffers, int count) throws IOException;

  /** Returns a better way for the next list of buffers, if there is one by now. */
  default @Nullable VectorStream vectors() {
    return null;
  }
}
