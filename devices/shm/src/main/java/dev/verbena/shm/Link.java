package dev.verbena.shm;

import dev.verbena.linux.FutexSleeper;

/** An established connection's parts, and how they are run together. All under its lock. */
final class Link {
  /** More than a socket's buffer holds, so it bounds only a peer that keeps writing. */
  private static final int MESSAGES_PER_TURN = 4096;

  final Requester requester;
  final Grants grants;

  private final SendArea own;
  private final SendArea peer;
  private final int socket;
  private final Doorbell doorbell;
  private final Mappings mappings;
  private final DirectAccess direct;
  private final Responder responder;
  private boolean hungUp;

  Link(
      ShmConnection connection,
      int socket,
      SendArea own,
      SendArea peer,
      boolean membarrier,
      int retries) {
    this.socket = socket;
    this.own = own;
    this.peer = peer;
    doorbell = new Doorbell(own, peer, socket, membarrier, connection.counters());
    grants = new Grants(connection, own, socket);
    mappings = new Mappings(peer, () -> readMessages(false));
    direct = new DirectAccess(own, peer, mappings, membarrier);
    requester = new Requester(connection, own, peer, doorbell, direct, grants);
    Puller puller = new Puller(peer, mappings);
    responder = new Responder(connection, own, peer, doorbell, grants, puller, retries);
  }

  boolean progress() {
    boolean moved = responder.respond();
    if (moved) {
      requester.heardRequest();
    }
    moved |= requester.transmit();
    if (moved) {
      doorbell.worked();
    } else if (peer.ending() != 0) {
      throw lastWords();
    }
    return moved;
  }

  boolean peek() {
    return hasWork() || peer.ending() != 0;
  }

  /** Returns false, and may not have armed the doorbell, if there is work. */
  boolean watch(boolean byFutex) {
    if (hasWork()) {
      return false;
    }
    doorbell.listen(
        (byFutex ? Doorbell.FUTEX : 0)
            | (responder.isStarved() ? 0 : Doorbell.REQUESTS)
            | (requester.needsAcknowledgements() ? Doorbell.ACKNOWLEDGEMENTS : 0));
    return !hasWork();
  }

  void unwatch() {
    doorbell.stopListening();
  }

  boolean join(FutexSleeper sleeper) {
    return doorbell.join(sleeper);
  }

  /** Takes what the socket has: nudges, grants, and the news that the peer has gone. */
  void readSocket() {
    readMessages(true);
    if (hungUp) {
      throw lastWords();
    }
    mappings.sweep();
  }

  /** Tells the peer, waits until it keeps off this end's memory, and unmaps everything. */
  void close(int ending) {
    own.setConsumed(responder.position());
    own.setEnding(ending);
    if (grants.anyRemoteAccess() && !hungUp && peer.ending() == 0) {
      direct.awaitPeer();
    }
    grants.close();
    mappings.close();
    own.unmap();
    peer.unmap();
  }

  private boolean hasWork() {
    return responder.hasWork() || requester.hasWork();
  }

  /** Delivers what the peer left in its ring, and returns how the connection ends. */
  private Fault lastWords() {
    int ending = peer.ending();
    long limit = responder.position() + peer.ringSize();
    for (long before = -1; responder.position() != before && before < limit; ) {
      before = responder.position();
      responder.respond();
    }
    return ending == 0 ? Fault.peerDied() : Fault.peerEnded(ending);
  }

  /** The event loop stops at a nudge, which usually comes alone: epoll tells it of any more. */
  private void readMessages(boolean untilNudge) {
    Control control = Control.own();
    for (int turn = 0; turn < MESSAGES_PER_TURN; turn++) {
      int kind = control.receive(socket);
      if (kind < 0) {
        hungUp |= kind == Control.HUNG_UP;
        return;
      }
      try {
        Grant grant = kind == Control.GRANT ? Grant.read(control.bytes()) : null;
        if (grant != null) {
          mappings.add(grant, control.descriptor());
        } else if (kind != Control.NUDGE) {
          throw Fault.ofProtocol("it sent a malformed message on the socket");
        } else if (untilNudge) {
          return;
        }
      } finally {
        control.closeDescriptor();
      }
    }
  }
}
