package dev.verbena.roce.port;

import dev.verbena.core.RdmaException;
import dev.verbena.linux.Watchlist;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** A device's ports. Each opens when it is first needed, and stays until the device closes. */
public final class Ports {
  /** Where the range of ports that are free for anyone starts (RFC 6335). */
  public static final int FIRST_PRIVATE_PORT = 49_152;

  private final Watchlist sockets;
  private final Settings settings;
  private final Map<InetAddress, PortLease> standard = new HashMap<>();
  private final Map<InetAddress, PortLease> spare = new HashMap<>();
  private final Map<InetSocketAddress, PortLease> borrowed = new HashMap<>();
  private final Map<PortLease, Integer> borrowers = new HashMap<>();
  private final List<PortLease> all = new CopyOnWriteArrayList<>();
  private final AtomicLong droppedElsewhere = new AtomicLong();

  public Ports(Watchlist sockets, Settings settings) {
    this.sockets = sockets;
    this.settings = settings;
  }

  /** Returns the address, with a random private port if its own is 0. */
  public static InetSocketAddress withPort(InetSocketAddress address) {
    return address.getPort() != 0
        ? address
        : new InetSocketAddress(
            address.getAddress(), ThreadLocalRandom.current().nextInt(FIRST_PRIVATE_PORT, 1 << 16));
  }

  /** Returns the port at which peers reach a local address, which is not the wildcard. */
  public synchronized PortLease at(InetAddress local) {
    Routes.checkLocal(local);
    return standard.computeIfAbsent(local, _ -> lease(OpenPorts.standard(local, settings)));
  }

  /** Returns the port at a given UDP address, which the caller must give back. */
  public synchronized PortLease borrow(InetSocketAddress local) {
    PortLease lease =
        borrowed.computeIfAbsent(
            local,
            _ ->
                lease(
                    OpenPorts.standard(local.getAddress(), settings.withUdpPort(local.getPort()))));
    borrowers.merge(lease, 1, Integer::sum);
    return lease;
  }

  /** Undoes one {@link #borrow}. The caller must hold no queue pair's lock. */
  public synchronized void giveBack(PortLease lease) {
    if (borrowers.merge(lease, -1, Integer::sum) == 0) {
      borrowers.remove(lease);
      borrowed.values().remove(lease);
      release(lease);
    }
  }

  /**
   * Returns the port from which to call a peer. If the peer may be another process at this very
   * address, the standard UDP port is left to it; see {@link Port#replyPort}.
   */
  public synchronized PortLease toward(InetAddress local, InetAddress peer) {
    if (!local.isLoopbackAddress() && !local.equals(peer)) {
      return at(local);
    }
    Routes.checkLocal(local);
    return spare.computeIfAbsent(local, _ -> lease(OpenPorts.spare(local, settings)));
  }

  /** Returns a port with a UDP port of its own, for one queue pair, which must release it. */
  public PortLease exclusive(InetAddress local) {
    return lease(OpenPorts.spare(local, settings));
  }

  /** Closes an {@link #exclusive} port. The caller must hold no queue pair's lock. */
  public void release(PortLease exclusive) {
    all.remove(exclusive);
    exclusive.release();
    countDropped(exclusive.dropped());
  }

  /** Counts packets that were dropped elsewhere than at an open port. */
  public void countDropped(long packets) {
    droppedElsewhere.addAndGet(packets);
  }

  /** Returns how many packets the ports have dropped while this device used them. */
  public long dropped() {
    return droppedElsewhere.get() + all.stream().mapToLong(PortLease::dropped).sum();
  }

  public void close() {
    all.forEach(PortLease::release);
  }

  private PortLease lease(Port port) {
    try {
      PortLease lease = new PortLease(port, sockets);
      all.add(lease);
      return lease;
    } catch (RdmaException e) {
      OpenPorts.release(port);
      throw e;
    }
  }
}
