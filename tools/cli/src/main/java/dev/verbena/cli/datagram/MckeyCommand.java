package dev.verbena.cli.datagram;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Progress;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Gid;
import dev.verbena.core.Membership;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.net.InetAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Joins a group, and sends to it or counts what arrives. */
@Command(
    name = "mckey",
    sortOptions = false,
    description = "Send to a multicast group, or receive from it. It talks to librdmacm's mckey.")
public final class MckeyCommand implements Callable<Integer> {
  private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(60);

  @Option(names = "-m", required = true, paramLabel = "GROUP", description = "The group.")
  String groupName = "";

  @Option(
      names = "-b",
      paramLabel = "ADDR",
      description = "The local address, which picks the link. By default the group's route does.")
  @Nullable String bind;

  @Option(names = "-s", description = "Be the sender.")
  boolean sender;

  @Option(names = "-o", description = "Join to send only.")
  boolean sendOnly;

  @Option(names = "-l", description = "Join without hearing this endpoint's own messages.")
  boolean noLoopback;

  @Mixin Load load = new Load();

  @Mixin DeviceChoice devices = new DeviceChoice();

  @Override
  public Integer call() throws InterruptedException {
    DatagramOptions options = load.options().multicastLoopback(!noLoopback);
    InetAddress group = Addresses.resolve(groupName, 0).getAddress();
    if (!group.isMulticastAddress()) {
      throw new RdmaException(
          Reason.UNREACHABLE,
          "Cannot join " + groupName + ": it is a unicast address, not a multicast group",
          "Give -m an address in 224.0.0.0/4 or ff00::/8, such as 239.1.1.1.");
    }
    InetAddress local = Addresses.localFor(group, bind);
    try (Device device = devices.open(local, () -> Device.nameFor(group))) {
      Incoming incoming =
          new Incoming(device, options, load.size, load.endpoints, sender ? 0 : load.count);
      Map<DatagramEndpoint, Membership> members = new LinkedHashMap<>();
      for (int i = 0; i < load.endpoints; i++) {
        DatagramEndpoint endpoint = incoming.open(local);
        members.put(endpoint, sendOnly ? endpoint.joinToSend(group) : endpoint.join(group));
      }
      Gid gid = Gid.of(group);
      System.err.printf(
          "%s %s at %s (%s): GID %s, Ethernet address %s%n",
          sender ? "sending to" : "listening to",
          groupName,
          local.getHostAddress(),
          device.name(),
          gid,
          gid.ethernetAddress().orElseThrow());
      if (sender) {
        send(new Outgoing(device, load.size), members);
      } else {
        receive(incoming);
      }
    }
    return 0;
  }

  private void send(Outgoing outgoing, Map<DatagramEndpoint, Membership> members) {
    try (Progress _ = new Progress("sent:", outgoing::sent)) {
      for (var member : members.entrySet()) {
        outgoing.send(member.getKey(), member.getValue(), load.count);
      }
    } catch (InterruptedException _) {
      // Ctrl-C ends the run with the totals so far.
    }
    System.out.printf("sent %d of %d messages%n", outgoing.sent(), load.total());
  }

  private void receive(Incoming incoming) {
    Duration timeout = load.timeout(USUAL_TIMEOUT);
    try (Progress _ = new Progress("received:", incoming::received)) {
      if (!incoming.await(load.total(), timeout, (_, _, _) -> {})) {
        throw incoming.missing(
            load.total(),
            timeout,
            sendOnly
                ? "A send-only member receives nothing: leave out -o."
                : "Start the sender after this end, with the same group and -C, on the same link"
                    + " or VLAN. Datagrams can be lost.");
      }
    } catch (InterruptedException _) {
      // Ctrl-C ends the run with the totals so far.
    } finally {
      System.out.println(incoming.totals(load.total()));
    }
  }
}
