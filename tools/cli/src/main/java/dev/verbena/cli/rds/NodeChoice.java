package dev.verbena.cli.rds;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Tls;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsOptions;
import dev.verbena.rds.RdsSocket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say how to open a node. */
final class NodeChoice {

  static final Duration PATIENCE = Duration.ofSeconds(30);

  @Option(
      names = "--transport",
      paramLabel = "tcp|rdma",
      description = "The carrier. The default is rdma, on --device.")
  String transport = "rdma";

  @Option(
      names = "--carrier-port",
      paramLabel = "PORT",
      description = "The port at which nodes connect. The default is Linux's.")
  @Nullable Integer port;

  @Option(
      names = {"-Q", "--tos"},
      paramLabel = "TYPE",
      description = "The type of service, which a peer's node must have too. The default is 0.")
  int typeOfService;

  @Mixin DeviceChoice device = new DeviceChoice();

  static InetAddress address(String host) {
    return Addresses.resolve(host, 0).getAddress();
  }

  /** Refuses flags that no node could open with. */
  void check() {
    UsageException.require(
        transport.equals("tcp") || transport.equals("rdma"),
        "--transport is tcp or rdma, not " + transport);
    UsageException.require(
        port == null || Addresses.port(port) > 0, "--carrier-port must be at least 1");
    UsageException.require(typeOfService >= 0 && typeOfService <= 255, "-Q must be 0 to 255");
    boolean namesDevice = device.name().isPresent();
    if (transport.equals("tcp")) {
      UsageException.require(
          !namesDevice && device.settings().isEmpty(), "--transport tcp uses no device");
      device.refuseTls("--transport tcp is Linux's plain RDS over TCP");
    }
    Tls tls = tls();
    UsageException.require(
        tls == null || tls.canListen(), "Every RDS node listens, so TLS needs --tls-cert");
  }

  @Nullable Tls tls() {
    return device.options().tls().orElse(null);
  }

  RdsNode open(InetAddress address) {
    return open(address, typeOfService);
  }

  RdsNode open(InetAddress address, int type) {
    check();
    UsageException.require(
        !address.isAnyLocalAddress() && !address.isMulticastAddress(),
        "A node needs one address of this host");
    RdsOptions options = RdsOptions.defaults().typeOfService(type);
    if (port != null) {
      options = options.carrierPort(port);
    }
    return RdsNode.open(
        address,
        transport.equals("tcp")
            ? options.tcp()
            : options.device(device.nameFor(address), device.options()));
  }

  /**
   * Opens a node that reaches a peer. On loopback, where the peer has one address, it takes
   * another.
   */
  RdsNode openFor(InetAddress peer, @Nullable String named) {
    if (named != null || !(peer.isLoopbackAddress() && peer instanceof Inet4Address)) {
      return open(Addresses.localFor(peer, named));
    }
    long pid = ProcessHandle.current().pid();
    return open(
        address("127.%d.%d.%d".formatted(128 + (pid >> 16 & 63), pid >> 8 & 255, pid & 255)));
  }

  /** Receives, or says why nothing came. */
  static void receive(RdsSocket socket, ByteBuffer into, Envelope envelope, Duration patience)
      throws InterruptedException {
    if (!socket.receive(into, envelope, patience)) {
      socket.flush(Duration.ZERO);
      throw new RdmaException(
          RdmaException.Reason.TIMED_OUT,
          "The peer's node took the message, but no answer came",
          "Check that its program runs, and has bound the port.");
    }
  }
}
