package dev.verbena.core.spi;

import dev.verbena.core.Advertisement;
import java.net.InetSocketAddress;

/** A port on which lookups are answered. It must be free once {@link #release} returns. */
public abstract class AbstractAdvertisement extends Resource implements Advertisement {
  private final InetSocketAddress address;

  protected AbstractAdvertisement(AbstractDatagramEndpoint endpoint, int port) {
    super("advertisement", endpoint);
    address = new InetSocketAddress(endpoint.address(), port);
  }

  @Override
  public final InetSocketAddress address() {
    return address;
  }
}
