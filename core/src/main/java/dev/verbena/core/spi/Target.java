package dev.verbena.core.spi;

import dev.verbena.core.Destination;
import dev.verbena.core.Membership;
import java.net.InetAddress;

/** A {@link Destination}: a device's path, and the numbers that a datagram carries along it. */
public sealed class Target extends Resource implements Destination {
  final AbstractDatagramEndpoint endpoint;
  private final Path path;
  private final InetAddress address;
  private final int queuePair;
  private final int queueKey;

  Target(
      AbstractDatagramEndpoint endpoint,
      Path path,
      InetAddress address,
      int queuePair,
      int queueKey) {
    super("destination", endpoint);
    this.endpoint = endpoint;
    this.path = path;
    this.address = address;
    this.queuePair = queuePair;
    this.queueKey = queueKey;
  }

  public final Path path() {
    return path;
  }

  @Override
  public final InetAddress address() {
    return address;
  }

  @Override
  public final int queuePair() {
    return queuePair;
  }

  @Override
  public final int queueKey() {
    return queueKey;
  }

  @Override
  public final String toString() {
    return "Queue pair 0x%06x at %s, key 0x%08x"
        .formatted(queuePair, address.getHostAddress(), queueKey);
  }

  @Override
  protected final void release() {
    path.free();
  }

  /** A group. */
  static final class Group extends Target implements Membership {
    private final boolean sendOnly;

    Group(AbstractDatagramEndpoint endpoint, Path path, InetAddress group, boolean sendOnly) {
      super(endpoint, path, group, MULTICAST_QUEUE_PAIR, endpoint.options().queueKey());
      this.sendOnly = sendOnly;
    }

    @Override
    public boolean isSendOnly() {
      return sendOnly;
    }

    @Override
    void afterRelease() {
      if (!sendOnly) {
        endpoint.left(address());
      }
    }
  }
}
