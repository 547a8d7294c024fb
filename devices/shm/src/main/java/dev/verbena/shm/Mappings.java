package dev.verbena.shm;

import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.linux.Errno;
import dev.verbena.linux.LocalMessage;
import dev.verbena.linux.MemoryFile;
import dev.verbena.runtime.Rings;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The regions that the peer has granted, by key for one-sided requests and by slot for sends. */
final class Mappings {
  private static final int BUCKETS = 256;

  private final SendArea peer;
  private final Runnable readGrants;
  // One empty bucket until the first key comes, as most connections never have one.
  private @Nullable Mapping[] byKey = new Mapping[1];
  private @Nullable Mapping[] bySlot = new Mapping[8];
  private int revocationsSeen;
  private @Nullable RdmaException lastFailure;

  Mappings(SendArea peer, Runnable readGrants) {
    this.readGrants = readGrants;
    this.peer = peer;
  }

  /** Returns the live mapping that has a key, or null. */
  @Nullable Mapping withKey(int key) {
    for (Mapping each = byKey[key & (byKey.length - 1)]; each != null; each = each.next) {
      if (each.key == key) {
        return isLive(each) ? each : null;
      }
    }
    return null;
  }

  /** Returns the live mapping of a grant, or null. */
  @Nullable Mapping inSlot(int slot, int serial) {
    Mapping mapping = known(slot, serial);
    if (mapping == null && slot >= 0) {
      // A grant is sent before anything names it, so it may be in the socket.
      readGrants.run();
      mapping = known(slot, serial);
    }
    return mapping;
  }

  private @Nullable Mapping known(int slot, int serial) {
    Mapping mapping = slot >= 0 && slot < bySlot.length ? bySlot[slot] : null;
    return mapping != null && mapping.serial == serial && isLive(mapping) ? mapping : null;
  }

  /** Returns why a grant that {@link #inSlot} does not find ends the connection. */
  Fault missing(int slot, int serial) {
    if (slot < 0 || slot >= SendArea.GRANT_SLOTS || peer.grant(slot) != serial) {
      return Fault.refusing(Status.LOCAL_PROTECTION_ERROR);
    }
    return lastFailure != null
        ? Fault.of(lastFailure)
        : Fault.ofProtocol("it sent from a region that it never granted");
  }

  /** Maps a grant. If this process is short of room, requests for it keep to the slow way. */
  void add(Grant grant, int file) {
    if (file == LocalMessage.DROPPED) {
      lastFailure = Errno.failure("take a region from the peer", Errno.EMFILE);
      return;
    } else if (file < 0 || MemoryFile.sealedSize(file) < grant.size()) {
      throw Fault.ofProtocol("it granted a region with no sealed memory behind it");
    } else if (peer.grant(grant.slot()) != grant.serial()) {
      return;
    }
    if (grant.slot() >= bySlot.length) {
      bySlot = Arrays.copyOf(bySlot, Rings.sizeFor(grant.slot() + 1));
    }
    remove(bySlot[grant.slot()]);
    try {
      Mapping mapping =
          new Mapping(
              grant,
              Grant.writes(grant.access())
                  ? MemoryFile.map(file, grant.size())
                  : MemoryFile.mapReadOnly(file, grant.size()));
      bySlot[mapping.slot] = mapping;
      if (mapping.key != 0) {
        if (byKey.length < BUCKETS) {
          byKey = new Mapping[BUCKETS];
        }
        mapping.next = byKey[mapping.key & (BUCKETS - 1)];
        byKey[mapping.key & (BUCKETS - 1)] = mapping;
      }
    } catch (RdmaException e) {
      lastFailure = e;
    }
  }

  /** Unmaps what the peer has closed, which lets the kernel free it. */
  void sweep() {
    int revocations = peer.revocations();
    if (revocations != revocationsSeen) {
      revocationsSeen = revocations;
      for (Mapping mapping : bySlot) {
        if (mapping != null && !isLive(mapping)) {
          remove(mapping);
        }
      }
    }
  }

  void close() {
    for (Mapping mapping : bySlot) {
      remove(mapping);
    }
  }

  private boolean isLive(Mapping mapping) {
    return peer.grant(mapping.slot) == mapping.serial;
  }

  private void remove(@Nullable Mapping mapping) {
    if (mapping == null) {
      return;
    }
    bySlot[mapping.slot] = null;
    int bucket = mapping.key & (byKey.length - 1);
    if (byKey[bucket] == mapping) {
      byKey[bucket] = mapping.next;
    }
    for (Mapping each = byKey[bucket]; each != null; each = each.next) {
      if (each.next == mapping) {
        each.next = mapping.next;
      }
    }
    MemoryFile.unmap(mapping.memory);
  }
}
