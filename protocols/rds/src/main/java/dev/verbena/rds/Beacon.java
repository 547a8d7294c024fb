package dev.verbena.rds;

import dev.verbena.runtime.Quietly;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;

/** A channel for a selector, which is readable for as long as it is lit. */
final class Beacon {
  private final Pipe pipe;
  private final ByteBuffer token = ByteBuffer.allocateDirect(1);
  private boolean lit;

  Beacon() throws IOException {
    pipe = Pipe.open();
    pipe.source().configureBlocking(false);
    pipe.sink().configureBlocking(false);
  }

  SelectableChannel channel() {
    return pipe.source();
  }

  void set(boolean on) {
    try {
      if (on != lit
          && (on ? pipe.sink().write(token.clear()) : pipe.source().read(token.clear())) >= 0) {
        lit = on;
      }
    } catch (IOException _) {
      // The program has closed the channel, and so watches it no more.
    }
  }

  void close() {
    Quietly.close(pipe.sink());
    Quietly.close(pipe.source());
  }
}
