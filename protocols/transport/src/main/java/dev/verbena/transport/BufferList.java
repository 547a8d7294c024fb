package dev.verbena.transport;

import java.util.List;

/**
 * Buffers that one operation gathers from or scatters to, in order. A receive fills each to its
 * capacity before the next, and sets all their lengths. Make the list once and use it many times.
 */
public final class BufferList extends Data {
  private final Buffer[] buffers;

  private BufferList(Buffer[] buffers) {
    this.buffers = buffers;
  }

  /** Lists buffers; see {@link TransportOptions#maxPieces} for how many. */
  public static BufferList of(Buffer... buffers) {
    return new BufferList(List.of(buffers).toArray(Buffer[]::new));
  }

  /** Returns one of the buffers. */
  public Buffer get(int index) {
    return buffers[index];
  }

  /** Returns how many buffers there are. */
  public int size() {
    return buffers.length;
  }

  @Override
  public long length() {
    long sum = 0;
    for (Buffer buffer : buffers) {
      sum += buffer.length();
    }
    return sum;
  }

  @Override
  public long capacity() {
    long sum = 0;
    for (Buffer buffer : buffers) {
      sum += buffer.capacity();
    }
    return sum;
  }

  @Override
  int pieces() {
    return size();
  }

  @Override
  Buffer piece(int index) {
    return get(index);
  }

  @Override
  void filled(long bytes) {
    long left = bytes;
    for (Buffer buffer : buffers) {
      buffer.filled(Math.min(left, buffer.capacity()));
      left -= buffer.length();
    }
  }
}
