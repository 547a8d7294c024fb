package dev.verbena.transport;

import dev.verbena.transport.errors.Errors;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds mistakes in an operation on the caller's thread, where they can still be thrown. */
final class Checks {
  private Checks() {}

  static void operation(
      Peer peer, int kind, Data data, @Nullable RemoteBuffer remote, int maxPieces) {
    if (data.pieces() > maxPieces) {
      throw wrong("A list may have %d buffers, not %d; raise maxPieces", maxPieces, data.pieces());
    }
    for (int i = 0; i < data.pieces(); i++) {
      Buffer piece = data.piece(i);
      buffer(peer, piece);
      if (piece.backing.readOnly && (kind == Op.RECEIVE || kind == Op.READ)) {
        throw new IllegalArgumentException("The buffer is read-only, so nothing can arrive in it");
      }
    }
    if (kind == Op.RECEIVE) {
      if (peer.setup.sharesReceives()) {
        throw new IllegalStateException("This peer's messages go to its shared receives");
      }
    } else if (remote != null && data.length() > remote.size()) {
      throw wrong(
          "The data's length is %d, but the location has only %d bytes",
          data.length(), remote.size());
    } else if (data.length() > peer.link.maxMessage()) {
      throw wrong(
          "The device moves at most %d bytes at once, not %d; use slices",
          peer.link.maxMessage(), data.length());
    }
  }

  static void buffer(Peer peer, Buffer buffer) {
    if (buffer.backing.contexts != peer.contexts) {
      throw new IllegalArgumentException("The buffer belongs to another transport than the peer");
    } else if (buffer.backing.isClosed()) {
      throw Errors.closed("buffer");
    }
  }

  private static IllegalArgumentException wrong(String format, long first, long second) {
    return new IllegalArgumentException(String.format(Locale.ROOT, format, first, second));
  }
}
