package dev.verbena.transport;

/**
 * What an operation moves: a {@link Buffer} or a {@link BufferList}. Leave its bytes and its length
 * alone from the start of an operation until its callback.
 */
public abstract sealed class Data permits Buffer, BufferList {
  Data() {}

  /** Returns how many bytes a send, a write or a read moves. A receive sets it. */
  public abstract long length();

  /** Returns how many bytes a receive can take. */
  public abstract long capacity();

  abstract int pieces();

  abstract Buffer piece(int index);

  /** Sets the length to that of a message that has arrived. */
  abstract void filled(long bytes);
}
