package dev.verbena.iwarp.engine;

import dev.verbena.core.Access;
import dev.verbena.soft.Key;
import dev.verbena.soft.SoftConnection;

/** Turns a refused key into a Terminate. DDP reports on a write's key, and RDMAP on the others. */
final class StagValidator {
  private StagValidator() {}

  /** Returns the key if it allows the access to the whole range, and throws otherwise. */
  static Key open(SoftConnection connection, int value, long address, long length, Access access) {
    Key key = connection.keys().open(value, address, length, access);
    if (key != null) {
      return key;
    }
    boolean sink = access == Access.REMOTE_WRITE;
    throw Fault.refusing(
        switch (connection.keys().refusal()) {
          case UNKNOWN_KEY -> sink ? Terminate.SINK_KEY : Terminate.SOURCE_KEY;
          case WRONG_CONNECTION -> sink ? Terminate.SINK_STREAM : Terminate.SOURCE_STREAM;
          case ACCESS_NOT_GRANTED -> Terminate.ACCESS;
          case ADDRESS_WRAPS -> sink ? Terminate.SINK_WRAP : Terminate.SOURCE_WRAP;
          case OUT_OF_BOUNDS -> sink ? Terminate.SINK_BOUNDS : Terminate.SOURCE_BOUNDS;
        });
  }
}
