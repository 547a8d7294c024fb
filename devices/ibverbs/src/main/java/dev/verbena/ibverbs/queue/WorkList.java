package dev.verbena.ibverbs.queue;

import dev.verbena.core.Limit;
import dev.verbena.core.spi.Pieces;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Structs.IbvRecvWr;
import dev.verbena.ibverbs.binding.Structs.IbvSendWr;
import dev.verbena.ibverbs.binding.Structs.IbvSge;
import dev.verbena.ibverbs.card.Card;
import dev.verbena.ibverbs.memory.IbverbsRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * A chain of work requests in C, laid out and linked once, that grows until it is handed to the
 * card in one call. Each is followed by its scatter/gather list and the room for its inline data.
 *
 * <p>Sends and receives start with the same four fields, so one layout serves both.
 */
final class WorkList {
  private static final int CACHE_LINE = 64;

  @SuppressWarnings({"UnusedVariable", "FieldCanBeLocal"}) // It keeps the memory alive.
  private final MemorySegment memory;

  private final long first;
  private final int headerBytes;
  private final int inlineOffset;
  private final int stride;
  private final long maxMessage;
  private final boolean needsPiece;
  private long next;

  WorkList(int capacity, int headerBytes, int maxPieces, int inlineBytes, Card card) {
    this.headerBytes = headerBytes;
    maxMessage = card.limit(Limit.MESSAGE_SIZE);
    needsPiece = card.isIwarp();
    inlineOffset = headerBytes + maxPieces * IbvSge.SIZE;
    stride = Math.ceilDiv(inlineOffset + inlineBytes, Long.BYTES) * Long.BYTES;
    memory = Arena.ofAuto().allocate(CACHE_LINE + (long) capacity * stride, CACHE_LINE);
    first = memory.address() + CACHE_LINE;
    next = first;
    for (long request = first; request < first + (long) capacity * stride; request += stride) {
      Memory.putLong(request + IbvRecvWr.NEXT, request + stride);
      Memory.putLong(request + IbvRecvWr.SG_LIST, request + headerBytes);
    }
  }

  boolean isEmpty() {
    return next == first;
  }

  /** Returns the request to fill in. It joins the chain only with {@link #add}. */
  long next() {
    return next;
  }

  long last() {
    return next - stride;
  }

  /** Returns where the provider writes which request it refused. */
  long refusedOut() {
    return first - CACHE_LINE;
  }

  void putPieces(Pieces pieces) {
    long total = pieces.total();
    if (pieces.count() == 1 && total != 0 && total <= maxMessage) {
      putPiece(0, pieces, 0, total);
      Memory.putInt(next + IbvRecvWr.NUM_SGE, 1);
    } else {
      putAnyPieces(pieces);
    }
  }

  private void putAnyPieces(Pieces pieces) {
    int count = 0;
    long room = maxMessage;
    for (int i = 0; i < pieces.count(); i++) {
      // A receive can be larger than C's 32 bits, and some cards read a length of 0 as 2 GiB.
      long length = Math.min(pieces.length(i), room);
      if (length != 0) {
        putPiece(count++, pieces, i, length);
        room -= length;
      }
    }
    if (count == 0 && needsPiece) {
      // An iWARP read names its one piece on the wire, and Soft-iWARP wants one in a receive too.
      putPiece(count++, 0, 0, 0);
    }
    Memory.putInt(next + IbvRecvWr.NUM_SGE, count);
  }

  /** Replaces the key of the request's one piece. */
  void putKey(int key) {
    Memory.putInt(next + headerBytes + IbvSge.LKEY, key);
  }

  /** Copies data to where C can read it, as the request's one piece. */
  void putInline(MemorySegment source, long offset, long length) {
    Memory.put(next + inlineOffset, source, offset, length);
    putPiece(0, next + inlineOffset, length, 0);
    Memory.putInt(next + IbvRecvWr.NUM_SGE, 1);
  }

  void add(long workId) {
    Memory.putLong(next + IbvRecvWr.WR_ID, workId);
    next += stride;
  }

  /**
   * Adds copies of the last request, a plain send of one piece. They take the tracker's positions
   * from {@code position} on, and each one's data lies {@code step} bytes after the one before.
   */
  void repeatSend(long position, long step, int count) {
    long model = last();
    int opcode = Memory.getInt(model + IbvSendWr.OPCODE);
    int flags = Memory.getInt(model + IbvSendWr.SEND_FLAGS);
    long address = Memory.getLong(model + headerBytes + IbvSge.ADDR);
    int length = Memory.getInt(model + headerBytes + IbvSge.LENGTH);
    int key = Memory.getInt(model + headerBytes + IbvSge.LKEY);
    for (int i = 0; i < count; i++) {
      address += step;
      putPiece(0, address, length, key);
      Memory.putInt(next + IbvRecvWr.NUM_SGE, 1);
      Memory.putInt(next + IbvSendWr.OPCODE, opcode);
      Memory.putInt(next + IbvSendWr.SEND_FLAGS, flags);
      add(WorkId.of(WorkId.SEND, position + i));
    }
  }

  /** Ends the chain, which must not be empty, and returns its start. Then {@link #clear} it. */
  long seal() {
    Memory.putLong(last() + IbvRecvWr.NEXT, 0);
    return first;
  }

  void clear() {
    if (!isEmpty()) {
      Memory.putLong(last() + IbvRecvWr.NEXT, next);
      next = first;
    }
  }

  private void putPiece(int index, Pieces pieces, int from, long length) {
    IbverbsRegion region = (IbverbsRegion) pieces.region(from);
    putPiece(index, region.cardAddress() + pieces.offset(from), length, region.localKey());
  }

  private void putPiece(int index, long address, long length, int key) {
    long piece = next + headerBytes + (long) index * IbvSge.SIZE;
    Memory.putLong(piece + IbvSge.ADDR, address);
    Memory.putInt(piece + IbvSge.LENGTH, (int) length);
    Memory.putInt(piece + IbvSge.LKEY, key);
  }
}
