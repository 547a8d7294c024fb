package dev.verbena.core;

import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * An unreliable datagram queue pair. It sends single packets to any number of peers and groups, and
 * takes those from anyone who knows its number and its queue key.
 *
 * <p>A datagram arrives whole or not at all, and may be repeated or overtaken. A send completes
 * once it has left, which says nothing of its arrival. One that finds no receive posted may be
 * dropped.
 *
 * <p>A receive gets a {@link RouteHeader} and then the data, so post {@link RouteHeader#BYTES} more
 * than the largest message. A message that does not fit is dropped, or on some cards fails the
 * receive. The first request that fails stops the endpoint and flushes the rest.
 *
 * <p>Closing an endpoint closes its destinations, memberships and advertisements.
 */
public interface DatagramEndpoint extends QueuePair {
  /** Starts a send whose completion will carry {@code id}. */
  DatagramWork work(long id);

  /**
   * Names another endpoint by what it told us: its address, its number and its queue key.
   *
   * @throws RdmaException if there is no path to the address
   */
  Destination destination(InetAddress address, int queuePair, int queueKey);

  /**
   * Asks a host for the endpoint that it {@linkplain #advertise advertises} on a port, waiting at
   * most the options' timeout. This is librdmacm's connect in the {@code RDMA_PS_UDP} port space.
   *
   * @throws RdmaException if there is none, or the host does not answer
   */
  Destination lookUp(InetSocketAddress service) throws InterruptedException;

  /**
   * Names the sender of a datagram, taking its queue key to be this endpoint's. It allocates, so
   * keep the result for later answers. On InfiniBand its address is the GID, or {@code ::} if the
   * datagram had no route header.
   *
   * @param received the completion of one of this endpoint's receives
   * @param memory holds that receive's {@link RouteHeader}, at {@code offset}
   */
  Destination senderOf(Completion received, MemorySegment memory, long offset);

  /** Answers {@linkplain #lookUp lookups} on a port with this endpoint. Port 0 picks a free one. */
  Advertisement advertise(int port);

  /**
   * Joins an IP multicast group, to receive from it and send to it, waiting at most the options'
   * timeout. Members hear each other only if they have the same queue key.
   *
   * @throws IllegalArgumentException if the address is not a group's
   * @throws IllegalStateException if the endpoint receives from that group already
   */
  Membership join(InetAddress group) throws InterruptedException;

  /** As {@link #join}, but only to send: the network brings this endpoint nothing of the group. */
  Membership joinToSend(InetAddress group) throws InterruptedException;

  /** Returns the local address. */
  InetAddress address();

  /** Returns the queue pair number, of 24 bits. */
  int number();

  /** Returns the most bytes that one datagram can carry: the MTU, 256 to 4,096. */
  int maxMessage();

  /** Returns the options that it was made with, among them its queue key. */
  DatagramOptions options();
}
