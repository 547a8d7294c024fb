package dev.verbena.cli.inspect;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Json;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Gid;
import dev.verbena.core.RdmaException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The way to a host or a group, as the address rules and the routing table explain it. */
record RocePath(InetAddress to, @Nullable String from, int serviceLevel) {
  private static final Pattern VLAN_IN_FILE = Pattern.compile("VID: (\\d+)");
  private static final Pattern VLAN_IN_NAME =
      Pattern.compile("(?:\\.|^vlan)([1-3]?\\d{1,3}|40[0-8]\\d|409[0-4])$");

  private record Fact(String key, String label, Object value) {}

  /** Returns the local address, or throws if there is no route. */
  InetAddress local() {
    return Addresses.localFor(to, from);
  }

  String text() {
    return facts().stream()
        .map(fact -> "  %-22s %s".formatted(fact.label, fact.value))
        .collect(
            Collectors.joining(
                System.lineSeparator(), "path to %s%n".formatted(to.getHostAddress()), ""));
  }

  Json json() {
    Json object = new Json().put("to", to.getHostAddress());
    facts().forEach(fact -> object.put(fact.key, fact.value));
    return object;
  }

  /** Joins the group or makes an address handle, and says what it did. It sends no datagram. */
  String tryOn(Device device, InetAddress local) throws InterruptedException {
    DatagramEndpoint endpoint =
        device.newDatagramEndpoint(local, DatagramOptions.defaults().serviceLevel(serviceLevel));
    if (to.isMulticastAddress()) {
      endpoint.join(to);
    } else {
      endpoint.destination(to, endpoint.number(), DatagramOptions.IP_QUEUE_KEY);
    }
    return "%s; a datagram can carry %d bytes"
        .formatted(
            to.isMulticastAddress() ? "joined the group" : "made an address handle",
            endpoint.maxMessage());
  }

  private List<Fact> facts() {
    List<Fact> facts = new ArrayList<>();
    Gid gid = Gid.of(to);
    Gid old = Gid.ofRoceV1(to);
    facts.add(new Fact("kind", "kind", gid.isMulticast() ? "multicast" : "unicast"));
    facts.add(new Fact("gid", "GID", gid.toString()));
    gid.ethernetAddress().ifPresent(mac -> facts.add(new Fact("mac", "Ethernet address", mac)));
    if (!old.equals(gid)) {
      facts.add(new Fact("gid_v1", "GID in RoCE v1", old.toString()));
      facts.add(new Fact("mac_v1", "Ethernet in RoCE v1", old.ethernetAddress().orElseThrow()));
    }
    OptionalInt vlan = gid.vlan();
    try {
      InetAddress local = local();
      facts.add(new Fact("from", "from", local.getHostAddress()));
      facts.add(new Fact("from_gid", "from GID", Gid.of(local).toString()));
      Optional<String> link = linkOf(local);
      link.ifPresent(name -> facts.add(new Fact("interface", "interface", name)));
      vlan = vlan.isEmpty() && link.isPresent() ? vlanOf(link.get()) : vlan;
    } catch (RdmaException noRoute) {
      facts.add(new Fact("problem", "problem", noRoute.problem()));
    }
    facts.add(new Fact("service_level", "service level", serviceLevel));
    facts.add(new Fact("priority", "802.1Q priority", Gid.priorityOf(serviceLevel)));
    vlan.ifPresent(
        id -> {
          facts.add(new Fact("vlan", "VLAN", id));
          facts.add(
              new Fact(
                  "vlan_tag", "802.1Q tag", "0x%04x".formatted(Gid.vlanTag(id, serviceLevel))));
        });
    return facts;
  }

  private static Optional<String> linkOf(InetAddress local) {
    try {
      return Optional.ofNullable(NetworkInterface.getByInetAddress(local))
          .map(NetworkInterface::getName);
    } catch (SocketException _) {
      return Optional.empty();
    }
  }

  /** Only root may read the kernel's list. For others, a name such as eth0.100 tells. */
  private static OptionalInt vlanOf(String link) {
    Matcher id;
    try {
      id = VLAN_IN_FILE.matcher(Files.readString(Path.of("/proc/net/vlan", link)));
    } catch (IOException _) {
      id = VLAN_IN_NAME.matcher(link);
    }
    return id.find() ? OptionalInt.of(Integer.parseInt(id.group(1))) : OptionalInt.empty();
  }
}
