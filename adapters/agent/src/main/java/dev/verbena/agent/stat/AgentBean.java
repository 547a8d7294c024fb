package dev.verbena.agent.stat;

import dev.verbena.agent.boot.FastPath;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.ends.Ends;
import dev.verbena.runtime.Log;
import dev.verbena.sdp.rules.Rules;
import dev.verbena.sdp.stream.StreamInfo;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Reads the agent's state when it is asked, and keeps none. */
public final class AgentBean implements AgentMXBean {
  private final @Nullable Rules rules;

  private AgentBean(@Nullable Rules rules) {
    this.rules = rules;
  }

  /** Adds the bean to an {@code MBeanServer}. */
  public static void register(Object server, @Nullable Rules rules) {
    try {
      ((MBeanServer) server)
          .registerMBean(new AgentBean(rules), new ObjectName("dev.verbena:type=Agent"));
    } catch (JMException | RuntimeException e) {
      Log.debug("The agent's bean cannot be registered", e);
    }
  }

  @Override
  public long getFastSockets() {
    return Totals.open();
  }

  @Override
  public long getTcpSockets() {
    return TrackedSocket.ALL.all().stream()
        .filter(socket -> socket.isConnection() && socket.path() == null)
        .count();
  }

  @Override
  public long getMovedSockets() {
    return Totals.moved();
  }

  @Override
  public long getFastBytesSent() {
    return Totals.sent();
  }

  @Override
  public long getFastBytesReceived() {
    return Totals.received();
  }

  @Override
  public List<Socket> getSockets() {
    List<Socket> sockets = new ArrayList<>();
    Set<Ends> ofSdp = new HashSet<>();
    for (StreamInfo stream : streams()) {
      ofSdp.add(new Ends(stream.local(), stream.remote()));
      sockets.add(
          new Socket(
              text(stream.local()), text(stream.remote()), stream.device(), stream.bytes(), ""));
    }
    for (TrackedSocket socket : TrackedSocket.ALL.all()) {
      Ends ends = Ends.of(socket);
      // SDP on iwarp has a TCP connection underneath.
      if (ends == null || ofSdp.contains(ends)) {
        continue;
      }
      FastPath path = socket.path();
      sockets.add(
          new Socket(
              text(ends.local()),
              text(ends.peer()),
              path == null ? "tcp" : path.device(),
              path == null ? 0 : path.bytesSent() + path.bytesReceived(),
              path == null ? reason(socket, ends) : ""));
    }
    return sockets;
  }

  private List<StreamInfo> streams() {
    return rules != null && rules.hasStrictRule() ? StreamInfo.ofAll() : List.of();
  }

  private String reason(TrackedSocket socket, Ends ends) {
    String obstacle = ends.obstacle(socket, rules);
    return obstacle != null
        ? obstacle
        : Objects.requireNonNullElse(socket.reason, "it has not had enough traffic to gain");
  }

  private static String text(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (address.getAddress() instanceof Inet6Address ? "[" + host + "]" : host)
        + ":"
        + address.getPort();
  }
}
