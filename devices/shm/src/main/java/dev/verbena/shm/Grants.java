package dev.verbena.shm;

import dev.verbena.core.Access;
import dev.verbena.core.RemoteRegion;
import dev.verbena.linux.LocalSocket;
import dev.verbena.soft.Key;
import dev.verbena.soft.SoftRegion;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The regions that this end has let its peer map. Each is granted when it is first needed. */
final class Grants {
  private static final int REMOTE_ACCESS = ~Key.bit(Access.ZERO_BASED);

  private final ShmConnection connection;
  private final Lane lane;
  private final int socket;
  private final Map<ShmRegion, Grant> grants = new HashMap<>();
  private final BitSet slots = new BitSet();
  private int lastSerial;
  private boolean anyRemoteAccess;

  Grants(ShmConnection connection, Lane lane, int socket) {
    this.connection = connection;
    this.lane = lane;
    this.socket = socket;
  }

  /** Returns a region's grant, making it if need be, or null if it cannot have one now. */
  @Nullable Grant of(SoftRegion region) {
    if (!(region instanceof ShmRegion allocated)) {
      return null;
    }
    Grant grant = grants.get(allocated);
    return grant != null ? grant : make(allocated);
  }

  /** Returns whether the peer may ever have been able to touch this end's memory by itself. */
  boolean anyRemoteAccess() {
    return anyRemoteAccess;
  }

  void revoke(ShmRegion region) {
    Grant grant = grants.remove(region);
    if (grant != null) {
      lane.setGrant(grant.slot(), 0);
      slots.clear(grant.slot());
      // So that the peer unmaps it. If the socket is full, the peer is about to read anyway.
      lane.countRevocation();
      LocalSocket.nudge(socket);
    }
  }

  void close() {
    grants.keySet().forEach(region -> region.takeBack(connection));
  }

  private @Nullable Grant make(ShmRegion region) {
    int slot = slots.nextClearBit(0);
    int file = slot < Lane.GRANT_SLOTS ? region.lend(connection) : -1;
    if (file < 0) {
      return null;
    }
    lastSerial = lastSerial == -1 ? 1 : lastSerial + 1;
    RemoteRegion remote = region.remote();
    int access = Key.bits(region.access()) & REMOTE_ACCESS;
    Grant grant =
        new Grant(slot, lastSerial, remote.key(), remote.address(), remote.size(), access);
    lane.setGrant(slot, grant.serial());
    if (Control.own().send(socket, grant.toBytes(), file) < 0) {
      lane.setGrant(slot, 0);
      region.takeBack(connection);
      return null;
    }
    slots.set(slot);
    grants.put(region, grant);
    anyRemoteAccess |= access != 0;
    return grant;
  }
}
