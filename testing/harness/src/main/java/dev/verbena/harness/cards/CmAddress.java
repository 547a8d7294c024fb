package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.AH_ATTR;
import static dev.verbena.harness.cards.Abi.CM_ID;
import static dev.verbena.harness.cards.Abi.EADDRINUSE;
import static dev.verbena.harness.cards.Abi.EADDRNOTAVAIL;
import static dev.verbena.harness.cards.Abi.PATH_REC;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The addresses, the port and the route of an id of the connection manager. */
final class CmAddress {
  /** What the subnet manager gives every path. */
  private static final int INFINIBAND_SERVICE_LEVEL = 1;

  private static int nextPort = 20_000;

  final int portSpace;
  @Nullable InetSocketAddress local;
  @Nullable InetSocketAddress remote;
  @Nullable Card card;
  int trafficClass;

  private final CmId id;
  private @Nullable SocketChannel tcpPort;

  CmAddress(CmId id, int portSpace) {
    this.id = id;
    this.portSpace = portSpace;
  }

  static InetSocketAddress read(long sockaddr) {
    boolean six = Native.get(sockaddr, 2) == 10;
    try {
      return new InetSocketAddress(
          InetAddress.getByAddress(Native.read(sockaddr + (six ? 8 : 4), six ? 16 : 4)),
          Character.reverseBytes((char) Native.get(sockaddr + 2, 2)));
    } catch (UnknownHostException e) {
      throw new AssertionError(e);
    }
  }

  /** Returns whether a peer that names an address reaches this one. */
  boolean covers(int space, InetSocketAddress other) {
    return local != null
        && space == portSpace
        && local.getPort() == other.getPort()
        && (local.getAddress().isAnyLocalAddress()
            || other.getAddress().isAnyLocalAddress()
            || local.equals(other));
  }

  /** Takes a port. All cards share one space of them, and an iWARP card shares TCP's. */
  void bind(InetSocketAddress wanted) {
    InetAddress host = wanted.getAddress();
    Refusal.violationUnless(local == null, "binding an id twice");
    Refusal.unless(host.isAnyLocalAddress() || id.fabric.cardAt(host).isPresent(), EADDRNOTAVAIL);
    Refusal.unless(isFree(wanted), EADDRINUSE);
    int port = id.fabric.model == Model.IWARP ? holdTcpPort(wanted) : wanted.getPort();
    while (port == 0 || !isFree(new InetSocketAddress(host, port))) {
      nextPort = nextPort == 30_000 ? 20_000 : nextPort + 1;
      port = nextPort;
    }
    setLocal(new InetSocketAddress(host, port));
    id.fabric.bound.add(id);
  }

  void setLocal(InetSocketAddress address) {
    local = address;
    write(CM_ID.field(id.address, "src_addr"), address);
    card = id.fabric.cardAt(address.getAddress()).orElse(null);
    if (card != null) {
      CM_ID.set(id.address, "verbs", card.managerContext);
      CM_ID.set(id.address, "port_num", 1);
      Native.write(CM_ID.field(id.address, "sgid"), card.gid(address.getAddress()));
    }
  }

  void setRemote(InetSocketAddress address) {
    remote = address;
    write(CM_ID.field(id.address, "dst_addr"), address);
  }

  /**
   * Returns whether a card has the peer's address. If so, this id is now on that card's network.
   */
  boolean resolve(InetSocketAddress peer) {
    Card far = id.fabric.cardAt(peer.getAddress()).orElse(null);
    if (far == null || (card != null && card != far)) {
      return false;
    } else if (local == null) {
      bind(new InetSocketAddress(far.addresses.getFirst(), 0));
    } else if (card == null) {
      setLocal(new InetSocketAddress(far.addresses.getFirst(), local.getPort()));
    }
    setRemote(peer);
    return true;
  }

  void resolveRoute() {
    long path = PATH_REC.allocate();
    Native.write(PATH_REC.field(path, "dgid"), card().gid(remote().getAddress()));
    PATH_REC.set(path, "dlid", Character.reverseBytes((char) card().lid()));
    PATH_REC.set(path, "sl", serviceLevel());
    CM_ID.set(id.address, "path_rec", path);
  }

  /** Fills in an {@code ibv_ah_attr} for the way to the peer. */
  void describePath(long attributes) {
    describePath(
        attributes, card().gid(remote().getAddress()), card().lid(), !card().isInfiniBand());
  }

  /** The same for a group, whose GID on InfiniBand is made as RFC 4391, section 4, says. */
  void describeGroup(long attributes, InetAddress group) {
    byte[] gid =
        card().isInfiniBand()
            ? ByteBuffer.allocate(16)
                .putLong(0xff12_401b_ffff_0000L)
                .putLong(ByteBuffer.wrap(group.getAddress()).getInt() & 0xfff_ffff)
                .array()
            : card().gid(group);
    describePath(attributes, gid, card().isInfiniBand() ? 0xc001 : 0, true);
  }

  Card card() {
    return Objects.requireNonNull(card, "an id that is bound to no card");
  }

  InetSocketAddress local() {
    return Objects.requireNonNull(local, "an id that is not bound");
  }

  InetSocketAddress remote() {
    return Objects.requireNonNull(remote, "an id with no peer");
  }

  void release() {
    id.fabric.bound.remove(id);
    try (SocketChannel _ = tcpPort) {
      tcpPort = null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void describePath(long attributes, byte[] gid, int lid, boolean global) {
    Native.at(attributes, AH_ATTR.size()).fill((byte) 0);
    Native.write(AH_ATTR.field(attributes, "dgid"), gid);
    Map.of(
            "sgid_index",
            card().gidIndex(card().gid(local().getAddress())),
            "hop_limit",
            64,
            "traffic_class",
            trafficClass,
            "dlid",
            lid,
            "sl",
            serviceLevel(),
            "is_global",
            global ? 1 : 0,
            "port_num",
            1)
        .forEach((field, value) -> AH_ATTR.set(attributes, field, value));
  }

  private int serviceLevel() {
    return card().isInfiniBand() ? INFINIBAND_SERVICE_LEVEL : 0;
  }

  private boolean isFree(InetSocketAddress wanted) {
    return id.fabric.bound.stream().noneMatch(other -> other.where.covers(portSpace, wanted));
  }

  private int holdTcpPort(InetSocketAddress wanted) {
    try {
      tcpPort = SocketChannel.open();
      return tcpPort.bind(wanted).socket().getLocalPort();
    } catch (IOException _) {
      release();
      throw new Refusal(EADDRINUSE);
    }
  }

  private static void write(long sockaddr, InetSocketAddress address) {
    boolean six = address.getAddress() instanceof Inet6Address;
    Native.set(sockaddr, 2, six ? 10 : 2);
    Native.set(sockaddr + 2, 2, Character.reverseBytes((char) address.getPort()));
    Native.write(sockaddr + (six ? 8 : 4), address.getAddress().getAddress());
  }
}
