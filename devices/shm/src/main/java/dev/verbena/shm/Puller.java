package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Status;
import dev.verbena.core.spi.Pieces;
import dev.verbena.soft.Key;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.Transfers;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Copies a large send, or a write to a window, straight from the sender's granted regions. */
final class Puller {
  private final SendArea peer;
  private final Mappings mappings;
  private long pulled;

  Puller(SendArea peer, Mappings mappings) {
    this.peer = peer;
    this.mappings = mappings;
  }

  static Fault receiveGone(ReceiveSlot receive) {
    return Fault.ofReceive(receive, Status.LOCAL_PROTECTION_ERROR, Status.REMOTE_OPERATION_ERROR);
  }

  /**
   * Copies the next step of the message whose pieces are listed at {@code list}; true when done.
   *
   * @param receive the receive that {@code into} belongs to, or null for a write
   */
  boolean pull(long list, int pieces, int total, Pieces into, @Nullable ReceiveSlot receive) {
    long stop = Math.min(total, pulled + Records.MAX_STEP);
    long start = 0;
    for (int i = 0; i < pieces && pulled < stop; i++) {
      long piece = list + (long) i * Records.PIECE_BYTES;
      long length = peer.memory.get(JAVA_LONG, piece + Records.PIECE_LENGTH);
      if (!Key.fits(start, length, total)) {
        break;
      } else if (pulled < start + length
          && !copy(piece, pulled - start, Math.min(stop, start + length) - pulled, into)) {
        throw receive == null ? Fault.refusing(Status.REMOTE_ACCESS_ERROR) : receiveGone(receive);
      }
      start += length;
    }
    // A sender that has ended has its buffer back, and may have changed it under the copy.
    VarHandle.acquireFence();
    if (peer.ending() != 0) {
      throw Fault.peerEnded(peer.ending());
    } else if (pulled != stop) {
      throw Fault.ofProtocol("the pieces of a send do not add up to its length");
    }
    pulled = stop == total ? 0 : stop;
    return stop == total;
  }

  /** Returns false if the destination is gone. */
  private boolean copy(long piece, long skip, long length, Pieces into) {
    int slot = peer.memory.get(JAVA_INT, piece + Records.PIECE_SLOT);
    int serial = peer.memory.get(JAVA_INT, piece + Records.PIECE_SERIAL);
    long offset = peer.memory.get(JAVA_LONG, piece + Records.PIECE_OFFSET) + skip;
    Mapping source = mappings.inSlot(slot, serial);
    if (source == null) {
      throw peer.ending() != 0 ? Fault.peerEnded(peer.ending()) : mappings.missing(slot, serial);
    } else if (!Key.fits(offset, length, source.memory.byteSize())) {
      throw Fault.ofProtocol("it sent from outside a region");
    } else if (!Transfers.scatter(source.memory, offset, into, pulled, length)) {
      return false;
    }
    pulled += length;
    return true;
  }
}
