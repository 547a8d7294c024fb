package dev.verbena.ibverbs.cm;

import static dev.verbena.ibverbs.binding.Constants.RDMA_PS_TCP;

import dev.verbena.core.ListenOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.core.spi.Failures;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.card.Cards;
import dev.verbena.runtime.Log;
import java.lang.System.Logger.Level;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The listening ids of the connection manager for one port.
 *
 * <p>The kernel's wildcard covers every card, but a device's memory is known to only one. So beside
 * other cards the wildcard is bound as each address of this one, and leaves the port to theirs.
 */
public final class IbverbsListener extends AbstractListener {
  private static final int FREE_PORT_TRIES = 20;

  private final IbverbsDevice device;
  private final InetAddress host;
  private final Map<InetAddress, CmId> ids = new HashMap<>();
  private final InetSocketAddress address;

  public IbverbsListener(IbverbsDevice device, InetSocketAddress wanted, ListenOptions options) {
    super(device, options);
    this.device = device;
    host = wanted.getAddress();
    boolean byAddress = host.isAnyLocalAddress() && Cards.names().size() > 1;
    address =
        new InetSocketAddress(
            host, listen(byAddress ? ownAddresses() : List.of(host), wanted.getPort()));
    if (byAddress) {
      device.listeners().add(this);
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  /** Extends the wildcard to the addresses that the card has gained. */
  public synchronized void addNewAddresses() {
    try {
      for (InetAddress each : ids.isEmpty() ? List.<InetAddress>of() : ownAddresses()) {
        if (!ids.containsKey(each)) {
          listen(each, address.getPort());
        }
      }
    } catch (RdmaException e) {
      Log.debug("Cannot listen at a new address of " + device, e);
    }
  }

  @Override
  protected synchronized void releaseListener() {
    device.listeners().remove(this);
    closeIds();
  }

  private List<InetAddress> ownAddresses() {
    List<InetAddress> all = Cards.addressesOf(device.card().name(), device.manager());
    List<InetAddress> own =
        all.stream()
            .filter(each -> host instanceof Inet6Address || each instanceof Inet4Address)
            .toList();
    if (own.isEmpty()) {
      throw Failures.addressUnavailable(device.name(), host, all);
    }
    return own;
  }

  /** Listens at every address on one port, and returns the port. */
  private synchronized int listen(List<InetAddress> hosts, int wantedPort) {
    for (int tries = wantedPort == 0 ? FREE_PORT_TRIES : 1; ; tries--) {
      try {
        int port = wantedPort;
        for (InetAddress each : hosts) {
          port = listen(each, port);
        }
        return port;
      } catch (RdmaException e) {
        closeIds();
        if (tries == 1 || e.reason() != Reason.ADDRESS_IN_USE) {
          throw e;
        }
      }
    }
  }

  private int listen(InetAddress at, int port) {
    CmId id = device.listen(RDMA_PS_TCP, new InetSocketAddress(at, port), this::onEvent);
    ids.put(at, id);
    return id.localAddress().getPort();
  }

  private void closeIds() {
    ids.values().forEach(CmId::close);
    ids.clear();
  }

  private void onEvent(CmEvent event) {
    CmId newcomer = event.newcomer();
    if (newcomer == null) {
      return;
    }
    if (event.card().equals(Optional.of(device.card().name()))) {
      offer(new IbverbsRequest(device, newcomer, event.peer()));
    } else {
      // That card was added after this listener had taken the wildcard.
      System.getLogger("dev.verbena")
          .log(
              Level.WARNING,
              () ->
                  "Refused a request that came through %s to a listener on %s; listen again, to serve the new card too"
                      .formatted(event.card().orElse("another card"), device));
      newcomer.rejectAndClose(new byte[0]);
    }
  }
}
