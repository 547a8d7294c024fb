package dev.verbena.rds.node;

import dev.verbena.rds.engine.Ports;
import dev.verbena.rds.engine.Session;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ports and the peers of one address. */
public final class Node implements Ports.Host {
  private static final long LONGEST_TICK_NS = 1_000_000_000;
  private static final long CLOSING_NS = 2_000_000_000;

  private final InetAddress address;
  private final long sendBuffer;
  private final int maxPeers;
  private final long timeoutNs;
  private final int generation = new SecureRandom().nextInt(1, Integer.MAX_VALUE);
  private final Ports ports = new Ports(this);
  private final Map<InetAddress, Remote> byAddress = new HashMap<>();
  private final List<Remote> remotes = new ArrayList<>();
  private final Pump pump;
  private final Carrier carrier;
  private @Nullable Remote mirror;
  private boolean warnedOfLimit;

  /** Opens the carrier, which must not call back until the node's thread calls it. */
  public Node(
      InetAddress address,
      long sendBuffer,
      int maxPeers,
      long timeoutNs,
      Function<Node, Carrier> opener) {
    this.address = address;
    this.sendBuffer = sendBuffer;
    this.maxPeers = maxPeers;
    this.timeoutNs = timeoutNs;
    pump = new Pump(this);
    carrier = opener.apply(this);
    pump.start();
  }

  public InetAddress address() {
    return address;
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

  public Pump pump() {
    return pump;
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
    if (remote == null && byAddress.size() < maxPeers) {
      remote = add(peer, false);
      byAddress.put(peer, remote);
    }
    if (remote == null && !warnedOfLimit) {
      warnedOfLimit = true;
      System.getLogger("dev.verbena.rds")
          .log(
              System.Logger.Level.WARNING,
              "This RDS node has had its {0} peers, and refuses {1} and any more; raise maxPeers",
              maxPeers,
              peer.getHostAddress());
    }
    return remote;
  }

  /** As {@link #remote}, for a connection that has come in. */
  public @Nullable Remote caller(InetAddress peer) {
    if (!peer.equals(address)) {
      return remote(peer);
    }
    if (mirror == null) {
      mirror = add(peer, true);
    }
    return mirror;
  }

  @Override
  public void mapChanged() {
    for (int i = 0; i < remotes.size(); i++) {
      remotes.get(i).session().mapChanged();
    }
  }

  @Override
  public void resume() {
    pump.wake();
  }

  /** Gives the connected peers a moment to take what they are owed, and closes. */
  public void close() {
    long start = System.nanoTime();
    for (boolean first = true;
        !settle(first) && System.nanoTime() - start < CLOSING_NS;
        first = false) {
      LockSupport.parkNanos(Pump.TICK_NS);
    }
    pump.stop();
    pump.lock();
    try {
      remotes.forEach(remote -> Optional.ofNullable(remote.wire()).ifPresent(Wire::close));
    } finally {
      pump.unlock();
    }
    carrier.close();
  }

  /** Does what is due, and returns how long the next tick may wait. */
  long tick() {
    carrier.admit();
    long now = System.nanoTime();
    long pause = remotes.isEmpty() ? Long.MAX_VALUE : LONGEST_TICK_NS;
    for (int i = 0; i < remotes.size(); i++) {
      pause = Math.min(pause, remotes.get(i).tick(now));
    }
    return pause;
  }

  private boolean settle(boolean first) {
    pump.lock();
    try {
      boolean settled = true;
      for (Remote remote : remotes) {
        Wire wire = remote.wire();
        if (wire == null) {
          settled &= remote.session().unfinished() == 0 || remote.lastFailure() != null;
          continue;
        }
        wire.drain();
        remote.session().acknowledge(first);
        settled &=
            wire.drain() && remote.session().unfinished() == 0 && !remote.session().isBacklogged();
      }
      return settled;
    } finally {
      pump.unlock();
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
