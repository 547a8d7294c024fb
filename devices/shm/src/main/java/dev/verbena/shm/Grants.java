package dev.verbena.shm;

import dev.verbena.core.Access;
import dev.verbena.core.RemoteRegion;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.LocalSocket;
import dev.verbena.soft.Key;
import dev.verbena.soft.SoftRegion;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The regions that this end has let its peer map. Each is granted when it is first needed, and is
 * writable only for a peer that has presented its own key, if that allows writes.
 */
final class Grants {
  private static final int REMOTE_ACCESS = ~Key.bit(Access.ZERO_BASED);

  private final ShmConnection connection;
  private final SendArea area;
  private final int socket;
  private final WindowTable windows;
  private final Set<SharedRegion> borrowed = new HashSet<>();
  private final Map<SharedRegion, Grant> withKey = new HashMap<>();
  private final Map<SharedRegion, Grant> asSource = new HashMap<>();
  private final BitSet slots = new BitSet();
  private int lastSerial;
  private boolean anyRemoteAccess;

  Grants(ShmConnection connection, SendArea area, int socket) {
    this.connection = connection;
    this.area = area;
    this.socket = socket;
    windows = new WindowTable(area);
  }

  /** Returns a grant for the peer to copy out of a region, or null if it cannot have one now. */
  @Nullable Grant asSource(SoftRegion region) {
    if (!(region instanceof ShmRegion allocated)) {
      return null;
    }
    Grant grant = asSource.get(allocated);
    return grant != null ? grant : make(asSource, allocated, 0, region.memory().address(), 0);
  }

  /** Lets the peer use a key with one copy from now on, as far as that is possible. */
  void open(Key key) {
    if (key.region() instanceof AliasRegion alias) {
      if (borrow(alias)) {
        list(key, alias.original());
      }
    } else if (key.isWindow()) {
      list(key, key.region());
    } else if (key.region() instanceof ShmRegion region && !withKey.containsKey(region)) {
      RemoteRegion remote = region.remote();
      int access = Key.bits(region.access()) & REMOTE_ACCESS;
      anyRemoteAccess |= make(withKey, region, remote.key(), remote.address(), access) != null;
    }
  }

  void closeWindow(Key key) {
    windows.remove(key.value());
  }

  /** Returns whether the peer may ever have used a region's own key directly. */
  boolean anyRemoteAccess() {
    return anyRemoteAccess;
  }

  void revoke(SharedRegion region) {
    borrowed.remove(region);
    if (region instanceof AliasRegion) {
      windows.remove(region.remoteKey());
    }
    revoke(withKey.remove(region));
    revoke(asSource.remove(region));
  }

  void close() {
    for (SharedRegion region : borrowed) {
      region.removeBorrower(connection);
    }
  }

  private void list(Key key, SoftRegion source) {
    if (windows.find(key.value()) == WindowTable.NONE) {
      windows.add(key, key.allows(Access.REMOTE_READ) ? asSource(source) : null);
    }
  }

  private boolean borrow(SharedRegion region) {
    boolean open = region.addBorrower(connection);
    if (open) {
      borrowed.add(region);
    }
    return open;
  }

  private void revoke(@Nullable Grant grant) {
    if (grant != null) {
      area.setGrant(grant.slot(), 0);
      slots.clear(grant.slot());
      // So that the peer unmaps it. If the socket is full, the peer is about to read anyway.
      area.countRevocation();
      LocalSocket.nudge(socket);
    }
  }

  private @Nullable Grant make(
      Map<SharedRegion, Grant> kind, ShmRegion region, int key, long address, int access) {
    int slot = slots.nextClearBit(0);
    if (slot >= SendArea.GRANT_SLOTS || !borrow(region)) {
      return null;
    }
    lastSerial = lastSerial == -1 ? 1 : lastSerial + 1;
    Grant grant = new Grant(slot, lastSerial, key, address, region.size(), access);
    area.setGrant(slot, grant.serial());
    if (!send(grant, region)) {
      area.setGrant(slot, 0);
      return null;
    }
    slots.set(slot);
    kind.put(region, grant);
    return grant;
  }

  private boolean send(Grant grant, ShmRegion region) {
    int file = Grant.writes(grant.access()) ? region.file() : region.readOnlyFile();
    boolean sent = file >= 0 && Control.own().send(socket, grant.toBytes(), file) >= 0;
    if (file >= 0 && file != region.file()) {
      Descriptors.close(file);
    }
    return sent;
  }
}
