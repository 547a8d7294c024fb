package dev.verbena.rds.verbs;

import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.Limit;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.core.support.CompletionSource;
import dev.verbena.rds.node.Carrier;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.Remote;
import dev.verbena.runtime.SpinPolicy;
import dev.verbena.runtime.WorkSource;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;

/** One listener and one completion queue, for all of a node's connections. */
public final class VerbsCarrier implements Carrier {
  private final Node node;
  private final Device device;
  private final int port;
  private final int typeOfService;
  private final Listener listener;
  private final CompletionQueue completions;
  private final CompletionSource source = new CompletionSource(new SpinPolicy());

  /** Takes the device over. */
  public VerbsCarrier(Node node, Device device, int port, int typeOfService) {
    this.node = node;
    this.device = device;
    this.port = port;
    this.typeOfService = typeOfService;
    try {
      // The mirror needs room, and so does a connection that takes another's place.
      long wanted = 2L * VerbsLink.DEPTH * (node.maxPeers() + 2);
      completions =
          device.newCompletionQueue(
              (int) Math.min(wanted, device.limit(Limit.COMPLETION_QUEUE_CAPACITY)));
      source.add(completions, VerbsCarrier::route);
      ListenOptions options = ListenOptions.defaults();
      listener =
          device.listen(
              new InetSocketAddress(node.address(), port),
              node.allowedPeers().isEmpty() ? options : options.peers(node.allowedPeers()));
      listener.onReady(() -> node.poller().wake());
    } catch (RuntimeException e) {
      device.close();
      throw e;
    }
  }

  @Override
  public Device device() {
    return device;
  }

  @Override
  public void dial(Remote remote) {
    VerbsLink link =
        link(remote, options(remote).localAddress(new InetSocketAddress(node.address(), 0)));
    link.connect(new InetSocketAddress(remote.address(), port));
  }

  @Override
  public void admit() {
    while (!listener.arm()) {
      listener.poll().ifPresent(this::admit);
    }
  }

  @Override
  public WorkSource source() {
    return source;
  }

  @Override
  public void close() {
    device.close();
  }

  private static void route(Completion completion) {
    if (completion.queuePair().attachment() instanceof VerbsLink link) {
      link.completed(completion);
    }
  }

  private void admit(ConnectionRequest request) {
    InetAddress peer = request.remoteAddress().getAddress();
    // Linux numbers the messages of each type of service apart, so two cannot share a session.
    boolean isRds =
        Hello.read(request.privateData(), peer, node.address())
            .filter(hello -> hello.typeOfService() == typeOfService)
            .isPresent();
    Remote remote = isRds ? node.caller(peer) : null;
    if (remote == null || remote.keepsWire()) {
      request.close();
      return;
    }
    try {
      link(remote, options(remote)).accept(request);
    } catch (RdmaException e) {
      request.close();
      remote.drop(e, Status.FLUSHED);
    }
  }

  private VerbsLink link(Remote remote, ConnectionOptions options) {
    Connection connection = device.newConnection(options);
    try {
      VerbsLink link = new VerbsLink(node, remote, connection);
      remote.adopt(link);
      return link;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  private ConnectionOptions options(Remote remote) {
    int credits = device.supports(Capability.RECEIVER_NOT_READY_RETRY) ? 0 : VerbsLink.DEPTH;
    Duration timeout = Duration.ofNanos(node.timeoutNs());
    ConnectionOptions defaults = ConnectionOptions.defaults();
    return (typeOfService == 0 ? defaults : defaults.trafficClass(typeOfService))
        .completions(completions)
        .sendDepth(VerbsLink.DEPTH)
        .receiveDepth(VerbsLink.DEPTH)
        .receiverNotReadyRetries(ConnectionOptions.RETRY_FOREVER)
        .timeout(timeout)
        .peerTimeout(timeout)
        .privateData(new Hello(node.address(), remote.address(), typeOfService, credits).toBytes());
  }
}
