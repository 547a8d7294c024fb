package dev.verbena.ibverbs.cm;

import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_REJECTED;

import dev.verbena.core.QueuePairAddress;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.Failures;
import dev.verbena.linux.Errno;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Collectors;

/** Words the ways in which setting up a connection fails. */
public final class CmFailures {
  // Reasons for a rejection: IBTA volume 1, 12.6.7.2.
  private static final int INVALID_SERVICE_ID = 8;
  private static final int CONSUMER_REJECT = 28;

  private CmFailures() {}

  public static RdmaException ofBinding(InetSocketAddress address, int errno) {
    return errno == Errno.EADDRINUSE
        ? Failures.addressInUse(address)
        : Errno.failure("use the address " + Failures.text(address), errno);
  }

  /** Words an event that ends an attempt to connect. */
  static RdmaException ofEvent(String device, InetSocketAddress peer, CmEvent event) {
    int status = event.status();
    if (event.type() != RDMA_CM_EVENT_REJECTED) {
      return ofConnecting(device, peer, status < 0 ? -status : Errno.ECONNRESET);
    }
    byte[] privateData = event.peer().privateData();
    // iWARP has only error numbers, and its drivers differ in which stands for a rejection.
    if (status == CONSUMER_REJECT
        || status == -Errno.ECONNRESET
        || (status < 0 && privateData.length > 0)) {
      return RdmaException.rejected(Failures.text(peer), privateData);
    } else if (status == INVALID_SERVICE_ID || status < 0) {
      return Failures.nobodyListens(device, peer);
    }
    return new RdmaException(
        Reason.REFUSED,
        "The connection manager at %s refused the connection, with InfiniBand's reason %d"
            .formatted(Failures.text(peer), status),
        "Check that both ends agree on the MTU, the partition and the RoCE version, and try again.");
  }

  public static RdmaException ofConnecting(String device, InetSocketAddress peer, int errno) {
    return switch (errno) {
      case Errno.ECONNREFUSED -> Failures.nobodyListens(device, peer);
      case Errno.ECONNRESET -> Failures.refused(peer);
      case Errno.ENOMEM, Errno.EMFILE, Errno.EADDRINUSE ->
          Errno.failure("connect to " + Failures.text(peer), errno);
      default ->
          new RdmaException(
              errno == Errno.ETIMEDOUT ? Reason.TIMED_OUT : Reason.UNREACHABLE,
              "The %s device cannot reach %s: %s"
                  .formatted(device, Failures.text(peer), Errno.text(errno)),
              "Check that the address belongs to an RDMA card of the same kind, that it answers ping"
                  + " through this card, and that no firewall drops RoCE's UDP port 4791.");
    };
  }

  public static RdmaException loopback(
      String device, InetSocketAddress peer, List<InetAddress> own) {
    return new RdmaException(
        Reason.UNREACHABLE,
        "The "
            + device
            + " device cannot reach "
            + Failures.text(peer)
            + ": a card has no loopback address",
        "To stay on this host, use the shm device or one of the card's own addresses: "
            + own.stream().map(InetAddress::getHostAddress).collect(Collectors.joining(", "))
            + ".");
  }

  static RdmaException otherCard(String device, InetSocketAddress peer, String card) {
    return new RdmaException(
        Reason.UNREACHABLE,
        "The route to %s goes through the card %s, not through %s"
            .formatted(Failures.text(peer), card, device),
        "Open 'ibverbs:"
            + card
            + "', pick the card with DeviceOptions.address, or set"
            + " ConnectionOptions.localAddress to an address of this one.");
  }

  static RdmaException noPath(String device, QueuePairAddress peer, int errno) {
    return new RdmaException(
        Reason.UNREACHABLE,
        "The %s device has no path to %s: %s".formatted(device, peer, Errno.text(errno)),
        "On RoCE, both GIDs must be of one IP version and answer ping: pick this end's with"
            + " ConnectionOptions.localAddress. On InfiniBand, the peer needs a LID.");
  }

  static RdmaException abandoned(InetSocketAddress peer) {
    return Failures.peerLost(peer, "it gave up before the connection was accepted");
  }
}
