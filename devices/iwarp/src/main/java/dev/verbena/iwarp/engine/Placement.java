package dev.verbena.iwarp.engine;

import dev.verbena.core.spi.Pieces;

/** Where the payload of a frame that has passed its checks goes. Reused. */
final class Placement {
  Pieces pieces = new Pieces(0);

  /** Where in the pieces the frame starts. Frames that follow it may fill the rest. */
  long position;

  void set(Pieces pieces, long position) {
    if (this.pieces != pieces) {
      this.pieces = pieces;
    }
    this.position = position;
  }
}
