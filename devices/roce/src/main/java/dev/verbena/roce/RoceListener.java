package dev.verbena.roce;

import dev.verbena.core.ListenOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.core.spi.Failures;
import dev.verbena.roce.port.Ports;
import dev.verbena.soft.LocalAddresses;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * A listener: one {@link ListenBinding}, or for the wildcard, one at each of the host's addresses.
 */
final class RoceListener extends AbstractListener {
  private static final int FREE_PORT_TRIES = 1000;
  private static final System.Logger LOG = System.getLogger("dev.verbena");

  private final InetSocketAddress address;
  private final List<ListenBinding> bindings = new ArrayList<>();

  private RoceListener(RoceDevice device, InetSocketAddress address, ListenOptions options) {
    super(device, options);
    this.address = address;
  }

  static RoceListener open(RoceDevice device, InetSocketAddress asked, ListenOptions options) {
    for (int tries = asked.getPort() == 0 ? FREE_PORT_TRIES : 1; tries > 0; tries--) {
      RoceListener listener = new RoceListener(device, Ports.withPort(asked), options);
      try {
        listener.bindAll(device);
        return listener;
      } catch (ListenBinding.PortTaken taken) {
        listener.releaseListener();
      } catch (RuntimeException e) {
        listener.releaseListener();
        throw e;
      }
    }
    throw Failures.addressInUse(asked);
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  protected void releaseListener() {
    bindings.forEach(ListenBinding::close);
  }

  private void bindAll(RoceDevice device) {
    if (!address.getAddress().isAnyLocalAddress()) {
      bindings.add(new ListenBinding(device, this, address));
      return;
    }
    for (InetAddress host : LocalAddresses.all()) {
      try {
        bindings.add(
            new ListenBinding(device, this, new InetSocketAddress(host, address.getPort())));
      } catch (RdmaException e) {
        // The second is no fault: an IPv6 address is listed before it can be used.
        if (e.reason() == Reason.ADDRESS_IN_USE) {
          LOG.log(Level.WARNING, "A wildcard listener leaves out an address. {0}", e.getMessage());
        } else if (e.reason() != Reason.ADDRESS_UNAVAILABLE) {
          throw e;
        }
      }
    }
  }
}
