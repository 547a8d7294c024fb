package dev.verbena.sdp.rules;

import dev.verbena.sdp.rules.Rule.Kind;
import dev.verbena.sdp.rules.Rule.Network;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Reads one line. Its first word tells the formats apart. A mistake is an IllegalArgumentException.
 */
final class RuleParser {
  private static final int MAX_PORT = 65535;

  private RuleParser() {}

  /** Returns the line's rule, or null for a blank line, a comment or a log setting. */
  static @Nullable Rule parse(String line) {
    List<String> words = words(line);
    return switch (words.isEmpty() ? "" : lower(words.getFirst())) {
      case "" -> null;
      case "bind" -> jdkRule(Kind.BIND, words);
      case "connect" -> jdkRule(Kind.CONNECT, words);
      case "use" -> ofedRule(words);
      case "log" -> {
        require(
            isLogSetting(words),
            "expected log [min-level N] [destination stderr|syslog|file NAME]");
        yield null;
      }
      default -> throw new IllegalArgumentException("a line starts with bind, connect, use or log");
    };
  }

  private static List<String> words(String line) {
    int end = line.indexOf('#') < 0 ? line.length() : line.indexOf('#');
    List<String> words = new ArrayList<>();
    for (int i = 0, start = 0; i <= end; i++) {
      if (i == end || isSpace(line.charAt(i))) {
        if (i > start) {
          words.add(line.substring(start, i));
        }
        start = i + 1;
      }
    }
    return words;
  }

  private static boolean isSpace(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\u0085' || c == '\u180e';
  }

  private static boolean isLogSetting(List<String> words) {
    int at = 1;
    while (at + 1 < words.size()) {
      String name = lower(words.get(at));
      String value = lower(words.get(at + 1));
      if (name.equals("destination") && value.equals("file")) {
        at++;
      } else if (name.equals("destination")
          ? !value.equals("stderr") && !value.equals("syslog")
          : !name.equals("min-level") || !isNumber(value, 1)) {
        return false;
      }
      at += 2;
    }
    return at > 1 && at == words.size();
  }

  private static Rule jdkRule(Kind kind, List<String> words) {
    require(words.size() == 3, "expected bind|connect HOST[/PREFIX] PORT|LOW-HIGH|*");
    return rule(Route.SDP, kind, "*", networks(words.get(1)), words.get(2));
  }

  private static Rule ofedRule(List<String> words) {
    require(
        words.size() == 5 && words.get(4).contains(":"),
        "expected use sdp|tcp|both server|client PROGRAM ADDRESS[/PREFIX]:PORTS");
    Route route =
        switch (lower(words.get(1))) {
          case "sdp" -> Route.SDP;
          case "tcp" -> Route.TCP;
          case "both" -> Route.BOTH;
          default -> throw mistake(words.get(1), "sdp, tcp or both");
        };
    Kind kind =
        switch (lower(words.get(2))) {
          case "server", "listen" -> Kind.SERVER;
          case "client", "connect" -> Kind.CLIENT;
          default -> throw mistake(words.get(2), "server, listen, client or connect");
        };
    String where = words.get(4);
    int colon = where.lastIndexOf(':');
    List<Network> networks = networks(where.substring(0, colon));
    if (where.startsWith("0.0.0.0:") || where.startsWith("0.0.0.0/")) {
      // To libsdp this is every address. To the JDK it is the wildcard alone.
      networks = List.of();
    }
    return rule(route, kind, words.get(3), networks, where.substring(colon + 1));
  }

  private static Rule rule(
      Route route, Kind kind, String program, List<Network> networks, String ports) {
    require(!ports.isEmpty(), "expected a port, LOW-HIGH or * after the colon");
    int dash = ports.indexOf('-');
    int low = port(ports, dash < 0 ? ports : ports.substring(0, dash), 0);
    int high = port(ports, ports.substring(dash + 1), MAX_PORT);
    if (low > high) {
      throw new IllegalArgumentException("the range " + ports + " ends before it starts");
    }
    return new Rule(route, kind, program, networks, low, high);
  }

  /** As in the JDK, either end of a range may be left out. */
  private static int port(String range, String text, int ifAny) {
    if (text.equals("*") || text.isEmpty()) {
      return ifAny;
    } else if (!isNumber(text, 5)) {
      throw mistake(range, "a port, LOW-HIGH or *");
    }
    int port = Integer.parseInt(text);
    if (port > MAX_PORT) {
      throw new IllegalArgumentException("the port " + port + " is above " + MAX_PORT);
    }
    return port;
  }

  private static List<Network> networks(String text) {
    if (text.equals("*")) {
      return List.of();
    }
    String[] parts = text.split("/", 2);
    if (parts.length == 2 && !isNumber(parts[1], 3)) {
      throw mistake(parts[1], "a prefix length, such as 24");
    }
    List<Network> networks = new ArrayList<>();
    for (InetAddress address : addresses(parts[0])) {
      int most = Byte.SIZE * address.getAddress().length;
      int bits = parts.length == 2 ? Integer.parseInt(parts[1]) : most;
      if (bits > most) {
        throw new IllegalArgumentException(
            "the prefix is longer than the address's " + most + " bits");
      }
      networks.add(new Network(address, bits));
    }
    return networks;
  }

  private static List<InetAddress> addresses(String host) {
    try {
      if (isHostName(host)) {
        return List.of(InetAddress.getAllByName(host));
      } else if (host.contains(":") || host.split("\\.").length == 4) {
        // The JDK would take 10.1 for 10.0.0.1, which nobody means.
        return List.of(InetAddress.ofLiteral(host));
      }
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("the host name '" + host + "' has no address", e);
    } catch (IllegalArgumentException _) {
      // It only looked like an address.
    }
    throw mistake(host, "an IP address, a host name or *");
  }

  private static boolean isHostName(String text) {
    boolean anyLetter = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < 128 && Character.isLetter(c)) {
        anyLetter = true;
      } else if (!isDigit(c) && c != '_' && (i == 0 || (c != '.' && c != '-'))) {
        return false;
      }
    }
    return anyLetter;
  }

  private static boolean isNumber(String text, int mostDigits) {
    for (int i = 0; i < text.length(); i++) {
      if (!isDigit(text.charAt(i))) {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= mostDigits;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  private static String lower(String word) {
    return word.toLowerCase(Locale.ROOT);
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }

  private static IllegalArgumentException mistake(String found, String wanted) {
    return new IllegalArgumentException("'" + found + "' is not " + wanted);
  }
}
