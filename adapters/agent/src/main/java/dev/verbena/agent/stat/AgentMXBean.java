package dev.verbena.agent.stat;

import java.util.List;

/** The bean {@code dev.verbena:type=Agent}. */
public interface AgentMXBean {
  /** One open socket. Its path is {@code tcp}, with a reason, or a device's name. */
  record Socket(String local, String peer, String path, long fastBytes, String reason) {}

  long getFastSockets();

  long getTcpSockets();

  /** Returns how many sockets have ever moved. */
  long getMovedSockets();

  long getFastBytesSent();

  long getFastBytesReceived();

  List<Socket> getSockets();
}
