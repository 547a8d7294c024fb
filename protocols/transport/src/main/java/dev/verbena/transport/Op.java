package dev.verbena.transport;

import dev.verbena.core.Connection;
import dev.verbena.core.ReceiveWork;
import dev.verbena.core.Work;

/**
 * One operation, in a slot that is used again. A reference is stored only when it changes, as under
 * G1 such a store can cost a fence.
 */
@SuppressWarnings("NullAway.Init") // A slot is read only after it is set.
final class Op {
  static final int RECEIVE = 0;
  static final int SEND = 1;
  static final int READ = 2;
  static final int WRITE = 3;

  int kind;
  Data data;
  long address;
  int key;
  OnSuccess<Data> onSuccess;
  OnError<Data> onError;

  /** How many pieces of a split read have been started. */
  private int piecesStarted;

  void set(
      int kind,
      Data data,
      long address,
      int key,
      OnSuccess<Data> onSuccess,
      OnError<Data> onError) {
    this.kind = kind;
    this.address = address;
    this.key = key;
    piecesStarted = 0;
    if (this.data != data) {
      this.data = data;
    }
    if (this.onSuccess != onSuccess) {
      this.onSuccess = onSuccess;
    }
    if (this.onError != onError) {
      this.onError = onError;
    }
  }

  void set(Op other) {
    set(other.kind, other.data, other.address, other.key, other.onSuccess, other.onError);
  }

  /** Hands it to the device, and returns false if that has no room yet. */
  boolean start(QueuePairBinding on) {
    Connection connection = on.connection();
    ProtectionDomain domain = on.domain();
    if (kind == RECEIVE) {
      return startReceive(connection.receiveWork(Link.RECEIVES), domain);
    } else if (kind == READ && data.pieces() > on.context().maxReadPieces) {
      return startSplitRead(connection, domain);
    }
    Work work = connection.work(Link.SENDS);
    for (int i = 0; i < data.pieces(); i++) {
      add(work, data.piece(i), domain);
    }
    return switch (kind) {
      case SEND -> work.send();
      case READ -> work.read(address, key);
      default -> work.write(address, key);
    };
  }

  private boolean startReceive(ReceiveWork work, ProtectionDomain domain) {
    for (int i = 0; i < data.pieces(); i++) {
      Buffer piece = data.piece(i);
      work.data(piece.backing.on(domain), piece.offset, piece.capacity());
    }
    return work.post();
  }

  /** iWARP reads into one piece only, so a list becomes several reads with one completion. */
  private boolean startSplitRead(Connection connection, ProtectionDomain domain) {
    for (; piecesStarted < data.pieces(); piecesStarted++) {
      Buffer piece = data.piece(piecesStarted);
      Work work = add(connection.work(Link.SENDS), piece, domain);
      if (!(piecesStarted + 1 < data.pieces() ? work.unsignalled() : work).read(address, key)) {
        return false;
      }
      address += piece.length();
    }
    return true;
  }

  private static Work add(Work work, Buffer piece, ProtectionDomain domain) {
    // Some cards take a length of 0 for 2 GiB.
    return piece.length() == 0
        ? work
        : work.data(piece.backing.on(domain), piece.offset, piece.length());
  }
}
