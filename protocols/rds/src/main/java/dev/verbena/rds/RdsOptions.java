package dev.verbena.rds;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Tls;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.tcp.TcpCarrier;
import dev.verbena.rds.verbs.VerbsCarrier;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How a node works. Immutable: each setter returns a changed copy. */
public final class RdsOptions {
  private static final int VERBS_PORT = 18634;
  private static final int TCP_PORT = 16385;
  private static final int LARGEST_BUFFER = 256 << 20;

  private boolean tcp;
  private @Nullable String device;
  private DeviceOptions deviceOptions = DeviceOptions.defaults();
  private @Nullable Tls tls;
  private Set<InetAddress> allowedPeers = Set.of();
  private int port;
  private int typeOfService;
  private int sendBuffer = 4 << 20;
  private int receiveBuffer = 4 << 20;
  private int maxPeers = 256;
  private Duration timeout = Duration.ofSeconds(30);

  private RdsOptions() {}

  /** Returns the defaults: the device that suits the node's address. */
  public static RdsOptions defaults() {
    return new RdsOptions();
  }

  /** Runs on the device with this name. */
  public RdsOptions device(String name) {
    return device(name, DeviceOptions.defaults());
  }

  /** Runs on a device, with its options. */
  public RdsOptions device(String name, DeviceOptions options) {
    RdsOptions copy = copy();
    copy.tcp = false;
    copy.device = Objects.requireNonNull(name);
    copy.deviceOptions = Objects.requireNonNull(options);
    // Once TLS has been asked for, no later setter takes it away.
    copy.tls = options.tls().orElse(tls);
    return copy;
  }

  /** Runs over TCP, which carries no RDMA. */
  public RdsOptions tcp() {
    RdsOptions copy = copy();
    copy.tcp = true;
    return copy;
  }

  /**
   * Runs every connection over TLS, on a device that has it; on any other, or over TCP, the node
   * does not open. A node both listens and connects, so each needs a certificate, for its IP
   * address or for the {@linkplain Tls#serverName(String) name} that all share.
   */
  public RdsOptions tls(Tls settings) {
    RdsOptions copy = copy();
    copy.tls = Objects.requireNonNull(settings);
    return copy;
  }

  /**
   * Limits the node's peers to these addresses and its own. Any other is refused when it connects,
   * and a send to it throws. By default all are allowed.
   */
  public RdsOptions allowedPeers(Collection<? extends InetAddress> addresses) {
    if (addresses.isEmpty()) {
      throw new IllegalArgumentException("allowedPeers needs at least one address");
    }
    addresses.forEach(RdsNode::checkNames);
    RdsOptions copy = copy();
    copy.allowedPeers = Set.copyOf(addresses);
    return copy;
  }

  /** Sets the port at which nodes connect, the same for all of them. The default is Linux's. */
  public RdsOptions carrierPort(int number) {
    RdsOptions copy = copy();
    copy.port = within("carrierPort", number, 65535);
    return copy;
  }

  /**
   * Sets the type of service, from 0 to 255, which is the traffic class of the node's connections.
   * A node has one, and refuses peers with another. Over TCP it is always 0, as in Linux.
   */
  public RdsOptions typeOfService(int type) {
    if (type < 0 || type > 255) {
      throw new IllegalArgumentException("typeOfService must be 0 to 255, not " + type);
    }
    RdsOptions copy = copy();
    copy.typeOfService = type;
    return copy;
  }

  /** Sets how many bytes may be unacknowledged for each peer. The default is 4 MiB. */
  public RdsOptions sendBuffer(int bytes) {
    RdsOptions copy = copy();
    copy.sendBuffer = within("sendBuffer", bytes, LARGEST_BUFFER);
    return copy;
  }

  /** Sets how many unread bytes make a socket hold its senders back. The default is 4 MiB. */
  public RdsOptions receiveBuffer(int bytes) {
    RdsOptions copy = copy();
    copy.receiveBuffer = within("receiveBuffer", bytes, LARGEST_BUFFER);
    return copy;
  }

  /**
   * Sets how many peers a node may have at once: those that are connected or are owed messages. The
   * default is 256.
   */
  public RdsOptions maxPeers(int peers) {
    RdsOptions copy = copy();
    copy.maxPeers = within("maxPeers", peers, 65535);
    return copy;
  }

  /**
   * Sets how long a blocking send may wait, and a connection be silent. The default is 30 seconds.
   */
  public RdsOptions timeout(Duration limit) {
    if (!limit.isPositive()) {
      throw new IllegalArgumentException("timeout must be above 0, not " + limit);
    }
    RdsOptions copy = copy();
    copy.timeout = limit;
    return copy;
  }

  int receiveBuffer() {
    return receiveBuffer;
  }

  Node open(InetAddress address) {
    // Linux has IPv6 on its TCP port for both carriers.
    int number = port != 0 ? port : tcp || address instanceof Inet6Address ? TCP_PORT : VERBS_PORT;
    if (tcp && tls != null) {
      throw new IllegalArgumentException(
          "RDS over TCP has no TLS, since Linux's has none; use the iwarp device");
    }
    DeviceOptions all = (tls == null ? deviceOptions : deviceOptions.tls(tls)).address(address);
    Set<InetAddress> allowed = new HashSet<>(allowedPeers);
    if (!allowed.isEmpty()) {
      allowed.add(address);
    }
    return new Node(
        address,
        allowed,
        sendBuffer,
        maxPeers,
        TimeUnit.NANOSECONDS.convert(timeout),
        node ->
            tcp
                ? new TcpCarrier(node, number)
                : new VerbsCarrier(
                    node,
                    Device.open(device == null ? Device.nameFor(address, all) : device, all),
                    number,
                    typeOfService));
  }

  private static int within(String name, int value, int most) {
    if (value < 1 || value > most) {
      throw new IllegalArgumentException("%s must be 1 to %d, not %d".formatted(name, most, value));
    }
    return value;
  }

  private RdsOptions copy() {
    RdsOptions copy = new RdsOptions();
    copy.tcp = tcp;
    copy.device = device;
    copy.deviceOptions = deviceOptions;
    copy.tls = tls;
    copy.allowedPeers = allowedPeers;
    copy.port = port;
    copy.typeOfService = typeOfService;
    copy.sendBuffer = sendBuffer;
    copy.receiveBuffer = receiveBuffer;
    copy.maxPeers = maxPeers;
    copy.timeout = timeout;
    return copy;
  }
}
