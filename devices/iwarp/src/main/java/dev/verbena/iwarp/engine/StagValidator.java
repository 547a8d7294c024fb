package dev.verbena.iwarp.engine;

import dev.verbena.core.Access;
import dev.verbena.soft.Key;
import dev.verbena.soft.SoftConnection;

/** Checks the keys that a peer presents. DDP reports on a write's, and RDMAP on the others. */
final class StagValidator {
  private StagValidator() {}

  /** Returns the key if it allows the access to the whole range, and throws otherwise. */
  static Key open(SoftConnection connection, int value, long address, long length, Access access) {
    boolean sink = access == Access.REMOTE_WRITE;
    Key key = connection.keys().find(value);
    if (key == null) {
      throw Fault.refusing(sink ? Terminate.SINK_KEY : Terminate.SOURCE_KEY);
    } else if (!key.isFor(connection.domain(), connection)) {
      throw Fault.refusing(sink ? Terminate.SINK_STREAM : Terminate.SOURCE_STREAM);
    } else if (!key.allows(access)) {
      throw Fault.refusing(Terminate.ACCESS);
    } else if (Long.compareUnsigned(address + length, address) < 0) {
      throw Fault.refusing(sink ? Terminate.SINK_WRAP : Terminate.SOURCE_WRAP);
    } else if (!key.covers(address, length)) {
      throw Fault.refusing(sink ? Terminate.SINK_BOUNDS : Terminate.SOURCE_BOUNDS);
    }
    return key;
  }

  /** Returns the key if the peer may invalidate it, and throws otherwise. */
  static Key window(SoftConnection connection, int value) {
    Key key = connection.keys().find(value);
    if (key == null || !key.isWindow() || !key.isFor(connection.domain(), connection)) {
      throw Fault.refusing(Terminate.CANNOT_INVALIDATE);
    }
    return key;
  }
}
