package dev.verbena.dat.provider;

import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the address of a card's port, for entries such as {@code "mlx4_0 1"}. */
final class Cards {
  private static final Path CARDS = Path.of("/sys/class/infiniband");
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]*");

  private Cards() {}

  static boolean exists(String card) {
    return NAME.matcher(card).matches() && Files.isDirectory(CARDS.resolve(card));
  }

  /** Ports count from 1. One that is 0, missing or no number is the first. */
  static InetAddress address(String card, String portText) {
    int port = portText.matches("[1-9]\\d{0,2}") ? Integer.parseInt(portText) : 1;
    return interfaces(CARDS.resolve(card), port).stream()
        .flatMap(name -> Stream.ofNullable(SystemNetwork.ofInterface(name)))
        .findFirst()
        .orElseThrow(
            () ->
                new DatException(
                    DatException.Type.INVALID_ADDRESS,
                    Subtype.INVALID_ADDRESS_UNSUPPORTED,
                    "Port %d of the card %s has no IP address".formatted(port, card),
                    "Give its network interface one: connections are made by IP address."));
  }

  /** An Ethernet port names its interface. An InfiniBand port's IPoIB interface names the port. */
  static List<String> interfaces(Path card, int port) {
    List<String> names = new ArrayList<>();
    text(card.resolve("ports/" + port + "/gid_attrs/ndevs/0")).ifPresent(names::add);
    try (Stream<Path> all = Files.list(card.resolve("device/net"))) {
      all.filter(
              each ->
                  text(each.resolve("dev_port")).equals(Optional.of(Integer.toString(port - 1))))
          .sorted()
          .forEach(each -> names.add(String.valueOf(each.getFileName())));
    } catch (IOException _) {
      // The kernel's software devices have no such directory.
    }
    return names;
  }

  private static Optional<String> text(Path file) {
    try {
      return Optional.of(Files.readString(file).strip());
    } catch (IOException _) {
      return Optional.empty();
    }
  }
}
