package dev.verbena.rds;

import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import dev.verbena.core.support.BeanServer;
import dev.verbena.core.support.Beans;
import dev.verbena.rds.engine.Counts;
import dev.verbena.rds.engine.Session;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.Remote;
import java.net.InetAddress;
import java.util.List;
import java.util.function.Supplier;

/** Reads a node's state, and shows it in JMX. */
final class NodeBean implements RdsNodeMXBean, Beans.Registration {

  private final Node node;

  NodeBean(Node node) {
    this.node = node;
  }

  @Override
  public Runnable register() {
    return BeanServer.register("dev.verbena.rds:type=Node", this, RdsNodeMXBean.class);
  }

  @Override
  public String getAddress() {
    return node.address().getHostAddress();
  }

  @Override
  public String getCarrier() {
    Device device = node.carrier().device();
    return device == null ? "tcp" : device.name();
  }

  @Override
  public List<PeerStatus> getPeers() {
    return locked(
        () ->
            node.remotes().stream()
                .filter(remote -> !remote.isMirror())
                .map(NodeBean::status)
                .toList());
  }

  @Override
  public List<SocketStatus> getSockets() {
    return locked(
        () ->
            node.ports().all().stream()
                .map(
                    port ->
                        new SocketStatus(
                            port.number(),
                            port.messages(),
                            port.queuedBytes(),
                            port.isCongested(),
                            port.unfinished()))
                .toList());
  }

  @Override
  public boolean reset(String peer) {
    return node.reset(InetAddress.ofLiteral(peer));
  }

  private static PeerStatus status(Remote remote) {
    Session session = remote.session();
    Counts counts = session.counts();
    RdmaException failure = remote.lastFailure();
    return new PeerStatus(
        remote.address().getHostAddress(),
        session.isGreeted(),
        failure == null ? "" : failure.problem(),
        session.unfinished(),
        counts.sent,
        counts.retransmitted,
        counts.received,
        counts.duplicates,
        counts.undeliverable,
        counts.connections,
        counts.restarts);
  }

  private <T> T locked(Supplier<T> reading) {
    node.poller().lock();
    try {
      return reading.get();
    } finally {
      node.poller().unlock();
    }
  }
}
