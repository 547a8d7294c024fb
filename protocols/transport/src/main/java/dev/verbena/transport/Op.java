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

  static final long NO_BURST = -1;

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

  /**
   * Returns how far the next operation's buffer lies after this one's, or a negative number if the
   * two cannot be in one burst.
   *
   * <p>A burst of sends completes only when its last has found a receive. A program may need an
   * earlier callback for that to happen, so only a messenger's sends, which have credit, qualify.
   */
  long strideTo(Op next) {
    if (kind != next.kind
        || !(data instanceof Buffer mine && next.data instanceof Buffer theirs)
        || mine.backing != theirs.backing) {
      return NO_BURST;
    }
    boolean alike =
        kind == RECEIVE
            ? mine.capacity() == theirs.capacity()
            : kind == SEND
                && onSuccess instanceof Callbacks.Direct
                && onSuccess == next.onSuccess
                && mine.length() == theirs.length();
    return alike ? theirs.offset - mine.offset : NO_BURST;
  }

  /** Hands the device a burst that begins with this, and returns how much of it had room. */
  int startBurst(QueuePairBinding on, int count, long stride, boolean batched) {
    return kind == RECEIVE
        ? receiveWork(on, batched).postBurst(count, stride)
        : work(on, batched).sendBurst(count, stride);
  }

  /** Hands it to the device, and returns false if that has no room yet. */
  boolean start(QueuePairBinding on, boolean batched) {
    if (kind == RECEIVE) {
      return receiveWork(on, batched).post();
    } else if (kind == READ && data.pieces() > on.context().maxReadPieces) {
      return startSplitRead(on.connection(), on.domain());
    }
    Work work = work(on, batched);
    return switch (kind) {
      case SEND -> work.send();
      case READ -> work.read(address, key);
      default -> work.write(address, key);
    };
  }

  private Work work(QueuePairBinding on, boolean batched) {
    Work work = on.connection().work(Link.SENDS);
    for (int i = 0; i < data.pieces(); i++) {
      add(work, data.piece(i), on.domain());
    }
    return batched ? work.batched() : work;
  }

  private ReceiveWork receiveWork(QueuePairBinding on, boolean batched) {
    ReceiveWork work = on.connection().receiveWork(Link.RECEIVES);
    for (int i = 0; i < data.pieces(); i++) {
      Buffer piece = data.piece(i);
      work.data(piece.backing.on(on.domain()), piece.offset, piece.capacity());
    }
    return batched ? work.batched() : work;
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
