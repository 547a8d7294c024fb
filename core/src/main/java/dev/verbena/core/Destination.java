package dev.verbena.core;

import java.net.InetAddress;

/**
 * Where one {@link DatagramEndpoint} can send: an address handle, a queue pair and a queue key.
 *
 * <p>Any thread may call any method. Keep it open until the sends to it have completed.
 */
public interface Destination extends AutoCloseable {
  /** The queue pair number that stands for every member of a group. */
  int MULTICAST_QUEUE_PAIR = 0xff_ffff;

  /** Returns the address of the host or the group. */
  InetAddress address();

  /** Returns the number of the queue pair there. */
  int queuePair();

  /** Returns the key that datagrams carry, which must be the receiver's. */
  int queueKey();

  @Override
  void close();
}
