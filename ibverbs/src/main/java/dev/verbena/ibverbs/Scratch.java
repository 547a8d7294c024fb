package dev.verbena.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;

/** Zeroed memory for the arguments of setup calls, freed at the end of a try block. */
final class Scratch implements AutoCloseable {
  private final Arena arena = Arena.ofConfined();

  long allocate(int size) {
    return arena.allocate(size, Long.BYTES).address();
  }

  long copyOf(byte[] bytes) {
    return arena.allocateFrom(JAVA_BYTE, bytes).address();
  }

  @Override
  public void close() {
    arena.close();
  }
}
