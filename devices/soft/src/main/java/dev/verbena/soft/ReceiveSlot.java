package dev.verbena.soft;

import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractQueuePair;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.core.spi.Pieces;
import dev.verbena.core.spi.ReceiveRequest;

/** A posted receive, and then its result. */
public final class ReceiveSlot {
  private static final Status[] STATUSES = Status.values();

  private final Pieces pieces;
  private long id;
  private long length;
  private int flags;
  private int tag;
  private byte status;
  private boolean byWrite;

  ReceiveSlot(int maxPieces) {
    pieces = new Pieces(maxPieces);
  }

  public long id() {
    return id;
  }

  public Pieces pieces() {
    return pieces;
  }

  void keep(ReceiveRequest request) {
    id = request.id();
    pieces.copyFrom(request.pieces());
  }

  void succeed(boolean byWrite, long length, int flags, int tag) {
    this.status = (byte) Status.SUCCESS.ordinal();
    this.byWrite = byWrite;
    this.length = length;
    this.flags = flags;
    this.tag = tag;
  }

  void fail(Status failure) {
    status = (byte) failure.ordinal();
    byWrite = false;
  }

  void report(AbstractQueuePair owner, CompletionBatch batch) {
    Operation operation = byWrite ? Operation.RECEIVE_WRITE : Operation.RECEIVE;
    batch.add(owner, id, operation, STATUSES[status], length, flags, tag);
  }
}
