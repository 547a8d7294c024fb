package dev.verbena.roce.datagram;

import dev.verbena.core.Destination;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.Failures;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Epoll;
import dev.verbena.linux.Errno;
import dev.verbena.linux.Multicast;
import dev.verbena.linux.UdpSocket;
import dev.verbena.linux.Watchlist;
import dev.verbena.roce.port.PacketReader;
import dev.verbena.roce.port.Port;
import dev.verbena.roce.port.Ports;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.SoftDatagramEndpoint;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The groups that one endpoint receives from, with a socket for each. They are read only while
 * there are receives, so a burst waits in the kernel and is not lost. Runs under the endpoint's
 * lock.
 */
final class MulticastGroups {
  /** A socket, and the group that it is bound to. */
  record Subscription(int socket, UdpAddress group) {}

  private final SoftDatagramEndpoint endpoint;
  private final DatagramReceiver delivery;
  private final UdpAddress self;
  private final boolean hearsItself;
  private final Ports ports;
  private final Watchlist sockets;
  private final Runnable onReadable;
  private final PacketReader reader = new PacketReader();
  private final Deque<Subscription> ready = new ArrayDeque<>();
  private final Epoll.Handler noteReady = this::noteReady;
  private final Epoll epoll = new Epoll();
  private @Nullable Subscription[] bySocket = new Subscription[0];
  private @Nullable Subscription only;
  private int count;
  private boolean watched;

  /** Whether the inbox is at a packet that waits for a receive. */
  private boolean holding;

  private long droppedByInbox;

  /** Takes what the event loop should run, without the lock, when a group has something. */
  MulticastGroups(
      SoftDatagramEndpoint endpoint,
      DatagramReceiver delivery,
      UdpAddress self,
      Ports ports,
      Watchlist sockets,
      Runnable onReadable) {
    this.endpoint = endpoint;
    this.delivery = delivery;
    this.self = self;
    this.ports = ports;
    this.sockets = sockets;
    this.onReadable = onReadable;
    hearsItself = endpoint.options().multicastLoopback();
  }

  Subscription add(InetSocketAddress address, int link) {
    UdpAddress group = new UdpAddress(address.getAddress(), address.getPort());
    int socket = UdpSocket.open(group.isIpv6(), Port.SOCKET_BUFFER_BYTES);
    try {
      UdpSocket.keepIpFields(socket, group.isIpv6());
      int result = Multicast.subscribe(socket, address, link);
      if (result < 0) {
        throw failure(address, -result);
      }
      epoll.add(socket);
    } catch (RuntimeException e) {
      Descriptors.close(socket);
      throw e;
    }
    if (socket >= bySocket.length) {
      bySocket = Arrays.copyOf(bySocket, 2 * socket + 1);
    }
    Subscription added = new Subscription(socket, group);
    bySocket[socket] = added;
    only = ++count == 1 ? added : null;
    return added;
  }

  /** Leaves a group, and forgets what has come from it and not been delivered. */
  void remove(Subscription gone) {
    epoll.remove(gone.socket);
    Descriptors.close(gone.socket);
    bySocket[gone.socket] = null;
    ready.remove(gone);
    holding &= reader.to() != gone.group;
    only = null;
    if (--count == 1) {
      for (Subscription left : bySocket) {
        only = left != null ? left : only;
      }
    }
  }

  /** Delivers what one read gives, as far as there are receives. Returns whether it got further. */
  boolean progress() {
    boolean worked = !holding && read();
    while (holding && endpoint.isRunning()) {
      Packet packet = reader.packet();
      if (packet.queuePair() != Destination.MULTICAST_QUEUE_PAIR || !delivery.admits(packet)) {
        ports.countDropped(1);
      } else if (hearsItself || !isOwn(packet)) {
        ReceiveSlot receive = endpoint.nextReceive();
        if (receive == null) {
          break;
        } else if (!delivery.deliver(reader, receive)) {
          ports.countDropped(1);
        }
      }
      worked = true;
      holding = reader.next();
    }
    if (reader.dropped() != droppedByInbox) {
      ports.countDropped(reader.dropped() - droppedByInbox);
      droppedByInbox = reader.dropped();
    }
    return worked;
  }

  /** Arranges a wake-up for when there is something to do. Returns false if there is already. */
  boolean watch() {
    if (holding) {
      // Posting a receive wakes an endpoint that has asked for one in vain.
      unwatch();
      return endpoint.nextReceive() == null;
    } else if (!watched) {
      sockets.watch(epoll.descriptor(), onReadable);
      watched = true;
    }
    return true;
  }

  void unwatch() {
    if (watched) {
      sockets.unwatch(epoll.descriptor());
      watched = false;
    }
  }

  /** Leaves every group. */
  void close() {
    unwatch();
    for (Subscription subscription : bySocket) {
      if (subscription != null) {
        Descriptors.close(subscription.socket);
      }
    }
    epoll.close();
  }

  /** Reads the ready groups in turn, so that a busy one cannot starve the others. */
  private boolean read() {
    if (count > 1 && ready.isEmpty()) {
      epoll.await(0, noteReady);
    }
    Subscription next = count > 1 ? ready.poll() : only;
    if (next == null || reader.fill(next.socket, next.group) <= 0) {
      return !ready.isEmpty() && count > 1;
    }
    holding = reader.next();
    return true;
  }

  private void noteReady(int socket) {
    Subscription subscription = bySocket[socket];
    if (subscription != null) {
      ready.add(subscription);
    }
  }

  private boolean isOwn(Packet packet) {
    return packet.sourceQueuePair() == endpoint.number() && reader.from().isSame(self);
  }

  private static RdmaException failure(InetSocketAddress group, int errno) {
    return errno != Errno.EADDRINUSE
        ? Errno.failure("join " + group.getAddress().getHostAddress(), errno)
        : new RdmaException(
            Reason.ADDRESS_IN_USE,
            "Cannot receive at %s: Soft-RoCE or another program holds that UDP port at all addresses"
                .formatted(Failures.text(group)),
            "Use the ibverbs device here, or remove Soft-RoCE with 'rdma link del' and 'modprobe -r"
                + " rdma_rxe'.");
  }
}
