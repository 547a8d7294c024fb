package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Status;
import dev.verbena.soft.Key;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.Transfers;
import java.lang.invoke.VarHandle;

/** Copies a large send straight from the sender's granted regions into a receive. */
final class Puller {
  private final Lane peer;
  private final Mappings mappings;
  private final Runnable readGrants;
  private long pulled;

  Puller(Lane peer, Mappings mappings, Runnable readGrants) {
    this.peer = peer;
    this.mappings = mappings;
    this.readGrants = readGrants;
  }

  static Fault receiveGone(ReceiveSlot receive) {
    return Fault.ofReceive(receive, Status.LOCAL_PROTECTION_ERROR, Status.REMOTE_OPERATION_ERROR);
  }

  /**
   * Copies the next step of the message whose pieces are listed at {@code list}; true when done.
   */
  boolean pull(long list, int pieces, int total, ReceiveSlot receive) {
    long stop = Math.min(total, pulled + Records.MAX_STEP);
    long start = 0;
    for (int i = 0; i < pieces && pulled < stop; i++) {
      long piece = list + (long) i * Records.PIECE_BYTES;
      long length = peer.memory.get(JAVA_LONG, piece + Records.PIECE_LENGTH);
      if (!Key.fits(start, length, total)) {
        break;
      } else if (pulled < start + length) {
        copy(piece, pulled - start, Math.min(stop, start + length) - pulled, receive);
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

  private void copy(long piece, long skip, long length, ReceiveSlot receive) {
    int slot = peer.memory.get(JAVA_INT, piece + Records.PIECE_SLOT);
    int serial = peer.memory.get(JAVA_INT, piece + Records.PIECE_SERIAL);
    long offset = peer.memory.get(JAVA_LONG, piece + Records.PIECE_OFFSET) + skip;
    Mapping source = mappings.inSlot(slot, serial);
    if (source == null) {
      // The grant was sent before the record, so it is in the socket.
      readGrants.run();
      source = mappings.inSlot(slot, serial);
    }
    if (source == null) {
      throw peer.ending() != 0 ? Fault.peerEnded(peer.ending()) : mappings.missing(slot, serial);
    } else if (!Key.fits(offset, length, source.memory.byteSize())) {
      throw Fault.ofProtocol("it sent from outside a region");
    } else if (!Transfers.scatter(source.memory, offset, receive.pieces(), pulled, length)) {
      throw receiveGone(receive);
    }
    pulled += length;
  }
}
