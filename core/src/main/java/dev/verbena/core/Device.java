package dev.verbena.core;

import dev.verbena.core.spi.Providers;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * An RDMA adapter, real or made of software. Every device is addressed by IP address and port.
 *
 * <p>Any thread may call any method. Closing a device closes everything made from it.
 */
public interface Device extends AutoCloseable {
  /**
   * Opens a device by name: {@code shm}, {@code iwarp}, {@code ibverbs} or {@code ibverbs:NAME}.
   *
   * @throws RdmaException if there is no such device or it cannot run here
   */
  static Device open(String name) {
    return open(name, DeviceOptions.defaults());
  }

  /** Opens a device by name, with options. */
  static Device open(String name, DeviceOptions options) {
    return Providers.open(name, options);
  }

  /**
   * Returns the name of the fastest installed device that can listen on or connect to an address:
   * {@code shm} for loopback, else a card that reaches it, else {@code iwarp}.
   *
   * @throws RdmaException if none can
   */
  static String nameFor(InetAddress address) {
    return Providers.nameFor(address);
  }

  /** As {@link #nameFor(InetAddress)}, but a device that has TLS if the options ask for it. */
  static String nameFor(InetAddress address, DeviceOptions options) {
    return options.tls().isPresent()
        ? Providers.namesWithTls(address).getFirst()
        : nameFor(address);
  }

  /** Lists the installed devices, with those that cannot open here. */
  static List<DeviceInfo> list() {
    return Providers.list();
  }

  /** Returns the name that opens this very device. */
  String name();

  /** Returns whether the device can do something. */
  boolean supports(Capability capability);

  /** Returns one of the device's limits. */
  long limit(Limit limit);

  /** Returns the domain of connections that name no other. It lasts as long as the device. */
  Domain domain();

  /** Makes a domain, to keep some peers away from the regions of others. */
  Domain newDomain();

  /**
   * Makes a completion queue for connections to share.
   *
   * @param capacity at least the sum of the depths of the queues that will complete into it. A
   *     connection that would not fit is refused at setup, so the queue can never overflow.
   */
  CompletionQueue newCompletionQueue(int capacity);

  /**
   * Makes a completion queue whose wake-ups come through one of a card's interrupt vectors, and so
   * on the processor that serves it. Other queues take the vectors in turn.
   *
   * @param vector from 0 to one less than {@link Limit#COMPLETION_VECTORS}
   */
  CompletionQueue newCompletionQueue(int capacity, int vector);

  /** Subscribes to the device's events from now on, keeping at most {@code capacity} unread. */
  EventQueue newEventQueue(int capacity);

  /** Makes an unconnected connection, so that receives can be posted before the peer may send. */
  Connection newConnection(ConnectionOptions options);

  /** Connects with the default options. */
  default Connection connect(InetSocketAddress address) throws InterruptedException {
    return connect(address, ConnectionOptions.defaults());
  }

  /**
   * Makes a connection and connects it, waiting at most the options' timeout.
   *
   * @throws RdmaException if the peer refuses, rejects or does not answer
   */
  Connection connect(InetSocketAddress address, ConnectionOptions options)
      throws InterruptedException;

  /** Listens with the default options. */
  default Listener listen(InetSocketAddress address) {
    return listen(address, ListenOptions.defaults());
  }

  /** Listens on a local address, or on all with the wildcard. Port 0 picks a free port. */
  Listener listen(InetSocketAddress address, ListenOptions options);

  /**
   * Makes a datagram endpoint at one of the device's addresses, which picks the network.
   *
   * @throws RdmaException if the device lacks {@link Capability#DATAGRAMS} or the address
   */
  DatagramEndpoint newDatagramEndpoint(InetAddress address, DatagramOptions options);

  /** Returns a counter's total over all of this device's queue pairs, open and closed. */
  long count(Counter counter);

  @Override
  void close();
}
