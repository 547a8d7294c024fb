package dev.verbena.roce.rc;

import dev.verbena.core.Access;
import dev.verbena.soft.Key;
import dev.verbena.soft.SoftConnection;
import org.jspecify.annotations.Nullable;

/**
 * What a connection's peer may touch. It is asked for each packet, as a key can end at any time.
 */
record PeerAccess(SoftConnection connection) {
  /** Returns the key, if it allows this use of this range. */
  @Nullable Key open(int value, long address, long length, Access access) {
    Key key = find(value);
    return key != null && key.allows(access) && key.covers(address, length) ? key : null;
  }

  /** Ends a window's key, or returns false if the peer may not. */
  boolean invalidate(int value) {
    Key key = find(value);
    if (key == null || !key.isWindow()) {
      return false;
    }
    connection.keys().remove(key);
    return true;
  }

  private @Nullable Key find(int value) {
    Key key = connection.keys().find(value);
    return key != null && key.isFor(connection.domain(), connection) ? key : null;
  }
}
