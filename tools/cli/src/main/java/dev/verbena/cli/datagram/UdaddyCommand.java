package dev.verbena.cli.datagram;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Destination;
import dev.verbena.core.Device;
import dev.verbena.core.Gid;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.RouteHeader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A client looks a server up and sends it datagrams; once it has all, it sends as many back. */
@Command(
    name = "udaddy",
    sortOptions = false,
    description = "Exchange datagrams with a server. It talks to librdmacm's udaddy.")
public final class UdaddyCommand implements Callable<Integer> {
  private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration FOR_EVER = Duration.ofDays(36_500);
  private static final String REMEDY =
      "Give both ends the same -c, -C and -S. Datagrams can be lost, more so in a long burst.";

  @Option(names = "-s", paramLabel = "SERVER", description = "Be the client of this server.")
  @Nullable String server;

  @Option(
      names = "-b",
      paramLabel = "ADDR",
      description = "The local address. A server's default is all of the device's.")
  @Nullable String bind;

  @Option(names = "--port", paramLabel = "PORT", description = "The default is 7174.")
  int port = 7174;

  @Mixin Load load = new Load();

  @Mixin DeviceChoice devices = new DeviceChoice();

  private record Client(DatagramEndpoint heardOn, Gid host, int queuePair) {}

  @Override
  public Integer call() throws InterruptedException {
    Duration timeout = load.timeout(USUAL_TIMEOUT);
    DatagramOptions options = load.options().timeout(timeout);
    UsageException.require(
        port >= 1 && port <= Addresses.MAX_PORT, "--port must be a port, 1 to 65535");
    UsageException.require(server != null || load.count > 0, "A server needs a -C of 1 or more");
    if (server != null) {
      InetSocketAddress service = Addresses.resolve(server, port);
      UsageException.require(
          !service.getAddress().isMulticastAddress() && !service.getAddress().isAnyLocalAddress(),
          "-s needs the address of one host; for a group, use mckey");
      InetAddress local = Addresses.localFor(service.getAddress(), bind);
      try (Device device = open(local)) {
        ask(device, options, local, service);
      }
    } else {
      InetAddress local =
          Addresses.resolve(Objects.requireNonNullElse(bind, "0.0.0.0"), 0).getAddress();
      UsageException.require(!local.isMulticastAddress(), "-b needs a local address, not a group");
      try (Device device = open(local)) {
        serve(device, options, local);
      }
    }
    return 0;
  }

  /** Of the devices that an address can pick, only cards have datagrams. */
  private Device open(InetAddress local) {
    return devices.open(
        local,
        () ->
            Device.list().stream()
                .filter(device -> device.name().startsWith("ibverbs") && device.failure().isEmpty())
                .filter(card -> local.isAnyLocalAddress() || card.addresses().contains(local))
                .map(card -> card.name())
                .findFirst()
                .orElse("roce"));
  }

  private void ask(
      Device device, DatagramOptions options, InetAddress local, InetSocketAddress service)
      throws InterruptedException {
    Incoming incoming = new Incoming(device, options, load.size, load.endpoints, load.count);
    Outgoing outgoing = new Outgoing(device, load.size);
    Map<DatagramEndpoint, Destination> found = new LinkedHashMap<>();
    for (int i = 0; i < load.endpoints; i++) {
      DatagramEndpoint endpoint = incoming.open(local);
      found.put(endpoint, endpoint.lookUp(service));
    }
    try {
      for (var each : found.entrySet()) {
        outgoing.send(each.getKey(), each.getValue(), load.count);
      }
      if (!incoming.await(load.total(), options.timeout(), (_, _, _) -> {})) {
        throw incoming.missing(load.total(), options.timeout(), REMEDY);
      }
    } finally {
      printTotals(outgoing, incoming);
    }
  }

  private void serve(Device device, DatagramOptions options, InetAddress local) {
    List<InetAddress> addresses = local.isAnyLocalAddress() ? addressesOf(device) : List.of(local);
    Incoming incoming = new Incoming(device, options, load.size, addresses.size(), load.total());
    Outgoing outgoing = new Outgoing(device, load.size);
    advertise(device, incoming, addresses);
    Map<Client, Destination> clients = new LinkedHashMap<>();
    Incoming.Observer remember =
        (received, buffers, offset) -> {
          DatagramEndpoint endpoint = (DatagramEndpoint) received.queuePair();
          if (clients.size() < load.endpoints) {
            clients.computeIfAbsent(
                new Client(
                    endpoint, RouteHeader.source(buffers, offset), received.sourceQueuePair()),
                _ -> endpoint.senderOf(received, buffers, offset));
          }
        };
    try {
      Duration first = load.timeout(FOR_EVER);
      if (!incoming.await(1, first, remember)) {
        throw incoming.missing(load.total(), first, "Start the client, with -s and this address.");
      } else if (!incoming.await(load.total(), options.timeout(), remember)) {
        throw incoming.missing(load.total(), options.timeout(), REMEDY);
      }
      for (var client : clients.entrySet()) {
        outgoing.send(client.getKey().heardOn(), client.getValue(), load.count);
      }
    } catch (InterruptedException _) {
      // Ctrl-C ends the run with the totals so far.
    } finally {
      printTotals(outgoing, incoming);
    }
  }

  private void advertise(Device device, Incoming incoming, List<InetAddress> addresses) {
    List<String> served = new ArrayList<>();
    RdmaException failure = null;
    for (InetAddress address : addresses) {
      try {
        served.add(Addresses.text(incoming.open(address).advertise(port).address()));
      } catch (RdmaException e) {
        // Among all addresses, some are not yet usable, or on a link too narrow for the messages.
        if (e.reason() != Reason.ADDRESS_UNAVAILABLE && e.reason() != Reason.LIMIT_EXCEEDED) {
          throw e;
        }
        failure = e;
      }
    }
    if (served.isEmpty()) {
      throw Objects.requireNonNull(failure);
    }
    System.err.println("listening on " + String.join(", ", served) + " (" + device.name() + ")");
  }

  private static List<InetAddress> addressesOf(Device device) {
    var info =
        Device.list().stream()
            .filter(listed -> listed.name().equals(device.name()))
            .findFirst()
            .orElseThrow();
    if (info.addresses().isEmpty()) {
      throw Addresses.none(info);
    }
    return info.addresses();
  }

  private void printTotals(Outgoing outgoing, Incoming incoming) {
    System.out.println("sent " + outgoing.sent() + ", " + incoming.totals(load.total()));
  }
}
