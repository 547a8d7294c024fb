package dev.verbena.soft;

import dev.verbena.core.Access;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.spi.AbstractWindow;
import java.util.Set;

/** A key of its own for part of a region. */
final class SoftWindow extends AbstractWindow {
  private final SoftConnection connection;
  private final KeyTable keys;
  private final Key key;

  SoftWindow(
      SoftConnection connection, SoftRegion region, long offset, long length, Set<Access> access) {
    super(region);
    this.connection = connection;
    keys = ((SoftDomain) region.domain()).keys();
    key = new Key(region, offset, length, access, connection);
    keys.add(key);
    connection.enter();
    try {
      connection.windowOpened(key);
    } finally {
      connection.leave();
    }
  }

  @Override
  public RemoteRegion remote() {
    return key.remote();
  }

  @Override
  protected void release() {
    keys.remove(key);
    // Only its connection serves the key, so no access outlasts a pass through that lock.
    connection.enter();
    try {
      connection.windowClosed(key);
    } finally {
      connection.leave();
    }
  }
}
