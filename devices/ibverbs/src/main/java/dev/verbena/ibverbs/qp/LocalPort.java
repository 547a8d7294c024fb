package dev.verbena.ibverbs.qp;

import static dev.verbena.ibverbs.binding.Constants.RDMA_PS_TCP;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Gid;
import dev.verbena.core.QueuePairAddress;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.card.Card;
import dev.verbena.ibverbs.cm.CmId;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.concurrent.ThreadLocalRandom;

/** The port and the GID that a queue pair uses when no connection manager picks them. */
public record LocalPort(int number, int gidIndex, QueuePairAddress address) {
  private static final int SEQUENCE_NUMBERS = 1 << 24;

  /** Picks those of the options' local address, or else the best of the first active port. */
  public static LocalPort choose(IbverbsDevice device, ConnectionOptions options, int queuePair) {
    Card card = device.card();
    int port = card.port();
    Gid gid;
    if (options.localAddress().isPresent()) {
      try (CmId id = device.manager().newId(RDMA_PS_TCP, _ -> {})) {
        device.bind(id, new InetSocketAddress(options.localAddress().get().getAddress(), 0));
        port = id.card().isPresent() ? id.port() : port;
        gid = id.card().isPresent() ? id.sourceGid() : bestGid(card, port);
      }
    } else {
      gid = bestGid(card, port);
    }
    // A random start keeps out the late packets of an earlier queue pair of this number.
    int sequence = ThreadLocalRandom.current().nextInt(SEQUENCE_NUMBERS);
    return new LocalPort(
        port,
        card.gidIndex(port, gid),
        new QueuePairAddress(gid, card.lid(port), card.mtu(port), queuePair, sequence));
  }

  /** Prefers IPv4, and then what a router forwards. InfiniBand has only its first. */
  private static Gid bestGid(Card card, int port) {
    return card.gids(port).values().stream()
        .min(
            Comparator.comparingInt(
                gid -> gid.isIpv4() ? 0 : gid.address().isLinkLocalAddress() ? 2 : 1))
        .orElseThrow(
            () ->
                new RdmaException(
                    Reason.ADDRESS_UNAVAILABLE,
                    "Port " + port + " of " + card.name() + " has no GID",
                    "Bring its network interface up, and on RoCE give it an IP address."));
  }
}
