package dev.verbena.rds.node;

import dev.verbena.core.RdmaException;
import dev.verbena.rds.engine.Ports;
import dev.verbena.rds.engine.Session;
import dev.verbena.runtime.Backoff;
import dev.verbena.runtime.Log;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ports and the peers of one address. */
public final class Node implements Ports.Host {
  private static final long LONGEST_TICK_NS = 1_000_000_000;

  private static final long LAST_ACKNOWLEDGEMENTS_NS = 2_000_000_000;
  private static final int MOST_HISTORIES = 1 << 16;

  private final InetAddress address;
  private final Set<InetAddress> allowedPeers;
  private final long sendBuffer;
  private final int maxPeers;
  private final long timeoutNs;
  private final int generation = new SecureRandom().nextInt(1, Integer.MAX_VALUE);
  private final Ports ports = new Ports(this);
  private final Map<InetAddress, Remote> byAddress = new HashMap<>();
  private final List<Remote> remotes = new ArrayList<>();
  private final NodePoller poller;
  private final Carrier carrier;
  private final SequencedMap<InetAddress, Session.History> departed = new LinkedHashMap<>();
  private @Nullable Remote mirror;
  private boolean stopped;
  private boolean warnedOfLimit;

  /** Opens the carrier, which must not call back until the node's thread calls it. */
  public Node(
      InetAddress address,
      Set<InetAddress> allowedPeers,
      long sendBuffer,
      int maxPeers,
      long timeoutNs,
      Function<Node, Carrier> opener) {
    this.address = address;
    this.allowedPeers = Set.copyOf(allowedPeers);
    this.sendBuffer = sendBuffer;
    this.maxPeers = maxPeers;
    this.timeoutNs = timeoutNs;
    poller = new NodePoller(this);
    carrier = opener.apply(this);
    poller.start();
  }

  public InetAddress address() {
    return address;
  }

  /** Returns the addresses that may be peers; empty if all may. */
  public Set<InetAddress> allowedPeers() {
    return allowedPeers;
  }

  public boolean allows(InetAddress peer) {
    return allowedPeers.isEmpty() || allowedPeers.contains(peer);
  }

  public int maxPeers() {
    return maxPeers;
  }

  public long timeoutNs() {
    return timeoutNs;
  }

  public Ports ports() {
    return ports;
  }

  public NodePoller poller() {
    return poller;
  }

  public Carrier carrier() {
    return carrier;
  }

  public List<Remote> remotes() {
    return remotes;
  }

  /** Returns the peer with an address, if it is known. */
  public @Nullable Remote find(InetAddress peer) {
    return byAddress.get(peer);
  }

  /** Returns the peer with an address, or null if it is new and there is no room for it. */
  public @Nullable Remote remote(InetAddress peer) {
    Remote remote = byAddress.get(peer);
    if (remote == null && (byAddress.size() < maxPeers || makeRoom())) {
      remote = add(peer, false);
      byAddress.put(peer, remote);
      Session.History history = departed.remove(peer);
      if (history != null) {
        remote.session().restore(history);
      }
    }
    if (remote == null && !warnedOfLimit) {
      warnedOfLimit = true;
      Log.warning(
          "This RDS node has %d peers, and refuses %s until one leaves; raise maxPeers"
              .formatted(maxPeers, peer.getHostAddress()),
          null);
    }
    return remote;
  }

  /** As {@link #remote}, for a connection that has come in. One not allowed gives null. */
  public @Nullable Remote caller(InetAddress peer) {
    if (!peer.equals(address)) {
      return allows(peer) ? remote(peer) : null;
    }
    if (mirror == null) {
      mirror = add(peer, true);
    }
    return mirror;
  }

  /** Breaks the connection to a peer, and returns whether there was one. */
  public boolean reset(InetAddress peer) {
    poller.lock();
    try {
      Remote remote = stopped ? null : find(peer);
      Wire wire = remote == null ? null : remote.wire();
      if (wire != null) {
        wire.reset();
      }
      return wire != null;
    } finally {
      poller.unlock();
    }
  }

  @Override
  public void mapChanged() {
    for (int i = 0; i < remotes.size(); i++) {
      remotes.get(i).session().mapChanged();
    }
  }

  @Override
  public void resume() {
    poller.wake();
  }

  /**
   * Waits, for at most the timeout, until the peers have acknowledged what was accepted. Returns
   * the failure to report if some was not delivered.
   */
  public Optional<RdmaException> awaitDelivery() {
    long startNs = System.nanoTime();
    settle(true);
    Backoff.await(
        () -> {
          boolean settled = settle(false);
          // The peers' own messages are acknowledged too, but that is not worth a long wait.
          return settled
              || (System.nanoTime() - startNs > LAST_ACKNOWLEDGEMENTS_NS && isDelivered());
        },
        timeoutNs);
    poller.lock();
    try {
      return Undelivered.of(remotes, ports.unreportedLosses(), timeoutNs);
    } finally {
      poller.unlock();
    }
  }

  public void close() {
    poller.stop();
    poller.lock();
    try {
      stopped = true;
      remotes.forEach(remote -> Optional.ofNullable(remote.wire()).ifPresent(Wire::close));
    } finally {
      poller.unlock();
    }
    carrier.close();
  }

  boolean isStopped() {
    return stopped;
  }

  /** Does what is due, and returns how long the next tick may wait. */
  long tick() {
    carrier.admit();
    long now = System.nanoTime();
    long pause = remotes.isEmpty() ? Long.MAX_VALUE : LONGEST_TICK_NS;
    for (int i = remotes.size() - 1; i >= 0; i--) {
      Remote remote = remotes.get(i);
      pause = Math.min(pause, remote.tick(now));
      if (remote.hasLeft(now)) {
        retire(remote);
      }
    }
    return pause;
  }

  private boolean settle(boolean first) {
    poller.lock();
    try {
      boolean settled = true;
      for (Remote remote : remotes) {
        Wire wire = remote.wire();
        if (wire == null) {
          settled &= remote.session().unfinished() == 0;
          continue;
        }
        wire.drain();
        remote.session().acknowledge(first);
        settled &=
            wire.drain() && remote.session().unfinished() == 0 && !remote.session().isBacklogged();
      }
      return settled;
    } finally {
      poller.unlock();
    }
  }

  private boolean isDelivered() {
    poller.lock();
    try {
      return remotes.stream().allMatch(remote -> remote.session().unfinished() == 0);
    } finally {
      poller.unlock();
    }
  }

  /** Retires an absent peer, if possible one that no connection is being made to. */
  private boolean makeRoom() {
    Optional<Remote> absent =
        remotes.stream()
            .filter(Remote::isAbsent)
            .min(Comparator.comparing(remote -> remote.wire() != null));
    absent.ifPresent(this::retire);
    return absent.isPresent();
  }

  private void retire(Remote remote) {
    Optional.ofNullable(remote.wire()).ifPresent(Wire::close);
    remotes.remove(remote);
    byAddress.remove(remote.address());
    if (remote.session().history().connections() > 0) {
      departed.put(remote.address(), remote.session().history());
    }
    if (departed.size() > MOST_HISTORIES) {
      departed.pollFirstEntry();
    }
  }

  private Remote add(InetAddress peer, boolean isMirror) {
    // No node sends a thousand messages in a microsecond, so this is above all of an earlier run.
    long firstSequence = System.currentTimeMillis() << 20;
    Remote remote =
        new Remote(
            this, peer, new Session(ports, peer, sendBuffer, generation, firstSequence), isMirror);
    remotes.add(remote);
    return remote;
  }
}
