package dev.verbena.core.spi;

import dev.verbena.core.Operation;
import java.lang.foreign.MemorySegment;

/**
 * A checked request for the send queue. A device reads it during the post and must copy what it
 * keeps, inline data included.
 */
public class SendRequest {
  public static final int UNSIGNALLED = 1;
  public static final int FENCED = 1 << 1;
  public static final int SOLICITED = 1 << 2;
  public static final int BATCHED = 1 << 3;

  /** The data is {@link #inlineMemory}, and there are no pieces. */
  public static final int INLINE = 1 << 4;

  /** The {@link #tag} is immediate data. */
  public static final int IMMEDIATE = 1 << 5;

  /** The {@link #tag} is a key to invalidate. */
  public static final int INVALIDATE = 1 << 6;

  final Pieces pieces;
  long id;
  Operation operation = Operation.SEND;
  int flags;
  int tag;
  long length;
  long remoteAddress;
  int remoteKey;
  long expected;
  long operand;
  MemorySegment inlineMemory = MemorySegment.NULL;
  long inlineOffset;

  protected SendRequest(int maxPieces) {
    pieces = new Pieces(maxPieces);
  }

  /** Copies what a completion reports of another request. */
  protected final void copyOutline(SendRequest other) {
    id = other.id;
    flags = other.flags;
    length = other.length;
    if (operation != other.operation) {
      operation = other.operation;
    }
  }

  /** Does the same for the message of a burst that comes {@code index} places after another. */
  protected final void copyOutline(SendRequest other, int index) {
    copyOutline(other);
    id = other.id + index;
  }

  /** Copies all of another request, and its inline data into the given place. */
  protected final void copy(SendRequest other, MemorySegment inlineStore, long offset) {
    if (other.has(INLINE)) {
      MemorySegment.copy(other.inlineMemory, other.inlineOffset, inlineStore, offset, other.length);
      if (inlineMemory != inlineStore) {
        inlineMemory = inlineStore;
      }
      inlineOffset = offset;
    }
    copyOutline(other);
    pieces.copyFrom(other.pieces);
    tag = other.tag;
    remoteAddress = other.remoteAddress;
    remoteKey = other.remoteKey;
    expected = other.expected;
    operand = other.operand;
  }

  public long id() {
    return id;
  }

  public Operation operation() {
    return operation;
  }

  public int flags() {
    return flags;
  }

  /** Returns whether any of the given flags is set. */
  public boolean has(int flag) {
    return (flags & flag) != 0;
  }

  /** Returns the immediate data or the key to invalidate, as the flags say. */
  public int tag() {
    return tag;
  }

  /** Returns the bytes of data, inline or in pieces; at most {@code Limit.MESSAGE_SIZE}. */
  public long length() {
    return length;
  }

  public Pieces pieces() {
    return pieces;
  }

  public long remoteAddress() {
    return remoteAddress;
  }

  public int remoteKey() {
    return remoteKey;
  }

  /** Returns what a compare-and-swap expects. */
  public long expected() {
    return expected;
  }

  /** Returns what a compare-and-swap stores, or what a fetch-and-add adds. */
  public long operand() {
    return operand;
  }

  /** Returns the user's memory. Copying from it can throw: do that before changing any state. */
  public MemorySegment inlineMemory() {
    return inlineMemory;
  }

  public long inlineOffset() {
    return inlineOffset;
  }
}
