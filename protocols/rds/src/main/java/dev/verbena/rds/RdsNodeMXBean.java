package dev.verbena.rds;

import java.util.List;

/** What a node is doing. JMX has it under {@code dev.verbena.rds:type=Node}. */
public interface RdsNodeMXBean {
  /**
   * A peer, and its messages since the node opened.
   *
   * @param failure why the connection is down, or empty
   * @param unfinished messages that are queued or unacknowledged
   * @param undeliverable messages that came for a port which was not bound
   * @param connections how often a connection was made
   */
  record PeerStatus(
      String address,
      boolean connected,
      String failure,
      int unfinished,
      long sent,
      long retransmitted,
      long received,
      long duplicates,
      long undeliverable,
      long connections,
      long restarts) {}

  /**
   * A socket and its queues.
   *
   * @param messages those that wait to be received
   * @param unfinished those that it sent, and that are not yet acknowledged
   */
  record SocketStatus(int port, int messages, long bytes, boolean congested, int unfinished) {}

  /** Returns the node's address. */
  String getAddress();

  /** Returns the device's name, or {@code tcp}. */
  String getCarrier();

  /** Lists the peers. */
  List<PeerStatus> getPeers();

  /** Lists the sockets. */
  List<SocketStatus> getSockets();

  /** Does {@link RdsNode#reset} for an IP address, and returns whether there was a connection. */
  boolean reset(String peer);
}
