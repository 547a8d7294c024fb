package dev.verbena.rds;

import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import dev.verbena.core.support.Beans;
import dev.verbena.rds.engine.Counts;
import dev.verbena.rds.engine.Session;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.Remote;
import dev.verbena.runtime.Log;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** Reads a node's state, and shows it in JMX. */
final class NodeBean implements RdsNodeMXBean {
  private static final AtomicLong SERIAL = new AtomicLong();

  private final Node node;
  private final String name = "dev.verbena.rds:type=Node,id=" + SERIAL.incrementAndGet();
  private final Beans.Registration registration = this::register;

  NodeBean(Node node) {
    this.node = node;
  }

  void show(boolean shown) {
    if (shown) {
      Beans.show(registration);
    } else {
      Beans.hide(registration);
    }
  }

  private Runnable register() {
    try {
      MBeanServer server = ManagementFactory.getPlatformMBeanServer();
      ObjectName id = new ObjectName(name);
      server.registerMBean(new StandardMBean(this, RdsNodeMXBean.class, true), id);
      return () -> {
        try {
          server.unregisterMBean(id);
        } catch (JMException _) {
          // A JMX client has removed it already.
        }
      };
    } catch (JMException e) {
      Log.warning("JMX refused " + name, e);
      return () -> {};
    }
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
