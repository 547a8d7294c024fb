package dev.verbena.core.spi;

import dev.verbena.core.ReceiveWork;
import dev.verbena.core.Region;

/** The receive being built. A device reads it during the post and must copy what it keeps. */
public abstract class ReceiveRequest implements ReceiveWork {
  private final AbstractDomain domain;
  private final Pieces pieces;
  private long id;
  private boolean batched;

  ReceiveRequest(AbstractDomain domain, int maxPieces) {
    this.domain = domain;
    this.pieces = new Pieces(maxPieces);
  }

  abstract boolean submit();

  abstract int submit(int count, long stride);

  public final long id() {
    return id;
  }

  /** Returns the buffers. Their total may be more than any message, or than 32 bits. */
  public final Pieces pieces() {
    return pieces;
  }

  public final boolean isBatched() {
    return batched;
  }

  /** Becomes the next receive of a burst. */
  public final void advance(long stride) {
    id++;
    pieces.moveTo(pieces.offset(0) + stride);
  }

  final ReceiveRequest begin(long id) {
    this.id = id;
    batched = false;
    pieces.clear();
    return this;
  }

  @Override
  public final ReceiveWork data(Region region, long offset, long length) {
    if (pieces.addChecked(domain, region, offset, length).isReadOnly()) {
      throw Pieces.readOnly();
    }
    return this;
  }

  @Override
  public final ReceiveWork batched() {
    batched = true;
    return this;
  }

  @Override
  public final boolean post() {
    return submit();
  }

  @Override
  public final int postBurst(int count, long stride) {
    pieces.checkBurst(count, stride);
    return submit(count, stride);
  }
}
