package dev.verbena.soft;

import dev.verbena.core.Access;
import org.jspecify.annotations.Nullable;

/**
 * The responder's check of the remote keys that one connection's peer presents. A key can end at
 * any time, so a device asks again for each packet, under the connection's lock.
 */
public final class KeyValidator {
  /** Why a request was refused, in the detail that iWARP's Terminate message reports. */
  public enum Refusal {
    UNKNOWN_KEY,
    /** The key belongs to another domain, or is a window of another connection. */
    WRONG_CONNECTION,
    ACCESS_NOT_GRANTED,
    ADDRESS_WRAPS,
    OUT_OF_BOUNDS
  }

  private final SoftConnection connection;
  private final KeyTable keys;
  private Refusal refusal = Refusal.UNKNOWN_KEY;

  KeyValidator(SoftConnection connection, KeyTable keys) {
    this.connection = connection;
    this.keys = keys;
  }

  /** Returns the key if it allows this access to the whole range, and otherwise null. */
  public @Nullable Key open(int value, long address, long length, Access access) {
    Key key = keys.find(value);
    if (key == null) {
      refusal = Refusal.UNKNOWN_KEY;
    } else if (!key.isFor(connection)) {
      refusal = Refusal.WRONG_CONNECTION;
    } else if (!key.allows(access)) {
      refusal = Refusal.ACCESS_NOT_GRANTED;
    } else if (key.covers(address, length)) {
      return key;
    } else {
      boolean wraps = Long.compareUnsigned(address + length, address) < 0;
      refusal = wraps ? Refusal.ADDRESS_WRAPS : Refusal.OUT_OF_BOUNDS;
    }
    return null;
  }

  /** Returns why {@link #open} last returned null. */
  public Refusal refusal() {
    return refusal;
  }

  /** Returns whether the key is that of one of this connection's windows. */
  public boolean mayInvalidate(int value) {
    return window(value) != null;
  }

  /** Ends a window's key, or returns false if the peer may not. */
  public boolean invalidate(int value) {
    Key key = window(value);
    if (key != null) {
      keys.remove(key);
      connection.windowClosed(key);
    }
    return key != null;
  }

  private @Nullable Key window(int value) {
    Key key = keys.find(value);
    return key != null && key.isWindow() && key.isFor(connection) ? key : null;
  }
}
