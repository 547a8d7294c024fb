package dev.verbena.ibverbs.binding;

import dev.verbena.linux.SocketAddresses;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;

/** Zeroed memory for the arguments of setup calls, freed at the end of a try block. */
public final class Scratch implements AutoCloseable {
  private final Arena arena = Arena.ofConfined();

  public long allocate(int size) {
    return arena.allocate(size, Long.BYTES).address();
  }

  /** Returns a {@code struct sockaddr}. */
  public long copyOf(InetSocketAddress address) {
    MemorySegment memory = arena.allocate(SocketAddresses.BYTES, Long.BYTES);
    SocketAddresses.write(memory, address);
    return memory.address();
  }

  public long copyOf(byte[] bytes) {
    return arena
        .allocate(bytes.length, Long.BYTES)
        .copyFrom(MemorySegment.ofArray(bytes))
        .address();
  }

  @Override
  public void close() {
    arena.close();
  }
}
