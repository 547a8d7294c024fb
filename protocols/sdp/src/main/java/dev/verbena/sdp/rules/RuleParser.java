package dev.verbena.sdp.rules;

import dev.verbena.sdp.rules.Rule.Network;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Reads one line. Its first word tells the formats apart. A mistake is an IllegalArgumentException.
 */
final class RuleParser {
  private static final int MAX_PORT = 65535;
  private static final Pattern ANY_PROGRAM = Pattern.compile(".*");
  private static final Pattern PORTS = Pattern.compile("(\\*|\\d{1,5})(?:-(\\*|\\d{1,5}))?");
  private static final Pattern HOST_NAME = Pattern.compile("(?=.*[a-zA-Z])\\w[\\w.-]*");
  private static final Pattern FULL_LITERAL = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|.*:.*");
  private static final Pattern LOG_SETTINGS =
      Pattern.compile("(?i)log( min-level \\d| destination (stderr|syslog|file \\S+))+");

  private RuleParser() {}

  /** Returns the line's rule, or nothing for a blank line, a comment or a log setting. */
  static Optional<Rule> parse(String line) {
    String text = line.replaceFirst("(?s)#.*", "").replaceAll("[\\h\\v]+", " ").strip();
    List<String> words = List.of(text.split(" "));
    String first = lower(words.getFirst());
    return switch (first) {
      case "" -> Optional.empty();
      case "bind", "connect" -> Optional.of(jdkRule(first.equals("bind"), words));
      case "use" -> Optional.of(ofedRule(words));
      case "log" -> {
        require(
            LOG_SETTINGS.matcher(text).matches(),
            "expected log [min-level N] [destination stderr|syslog|file NAME]");
        yield Optional.empty();
      }
      default -> throw new IllegalArgumentException("a line starts with bind, connect, use or log");
    };
  }

  private static Rule jdkRule(boolean listens, List<String> words) {
    require(words.size() == 3, "expected bind|connect HOST[/PREFIX] PORT|LOW-HIGH|*");
    return rule(Route.SDP, listens, ANY_PROGRAM, words.get(1), words.get(2));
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
    boolean listens =
        switch (lower(words.get(2))) {
          case "server", "listen" -> true;
          case "client", "connect" -> false;
          default -> throw mistake(words.get(2), "server, listen, client or connect");
        };
    String where = words.get(4);
    int colon = where.lastIndexOf(':');
    return rule(
        route, listens, glob(words.get(3)), where.substring(0, colon), where.substring(colon + 1));
  }

  private static Rule rule(
      Route route, boolean listens, Pattern program, String hosts, String ports) {
    Matcher range = PORTS.matcher(ports);
    if (!range.matches()) {
      throw mistake(ports, "a port, LOW-HIGH or *");
    }
    int low = port(range.group(1), 0);
    int high = port(Objects.requireNonNullElse(range.group(2), range.group(1)), MAX_PORT);
    require(low <= high, "the range " + ports + " ends before it starts");
    return new Rule(route, listens, program, networks(hosts), low, high);
  }

  private static int port(String text, int ifAny) {
    int port = text.equals("*") ? ifAny : Integer.parseInt(text);
    require(port <= MAX_PORT, "the port " + port + " is above " + MAX_PORT);
    return port;
  }

  private static List<Network> networks(String text) {
    if (text.equals("*")) {
      return List.of();
    }
    String[] parts = text.split("/", 2);
    if (parts.length == 2 && !parts[1].matches("\\d{1,3}")) {
      throw mistake(parts[1], "a prefix length, such as 24");
    }
    List<Network> networks = new ArrayList<>();
    for (InetAddress address : addresses(parts[0])) {
      int most = Byte.SIZE * address.getAddress().length;
      int bits = parts.length == 2 ? Integer.parseInt(parts[1]) : most;
      require(bits <= most, "the prefix is longer than the address's " + most + " bits");
      networks.add(new Network(address, bits));
    }
    return networks;
  }

  private static List<InetAddress> addresses(String host) {
    try {
      // The JDK would take 10.1 for 10.0.0.1, which nobody means.
      if (FULL_LITERAL.matcher(host).matches()) {
        return List.of(InetAddress.ofLiteral(host));
      } else if (HOST_NAME.matcher(host).matches()) {
        return List.of(InetAddress.getAllByName(host));
      }
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("the host name '" + host + "' has no address", e);
    } catch (IllegalArgumentException _) {
      // It only looked like an address.
    }
    throw mistake(host, "an IP address, a host name or *");
  }

  /** Translates the shell's *, ? and [...]. */
  private static Pattern glob(String glob) {
    String regex =
        Pattern.compile("\\[!?[\\w-]+]|.")
            .matcher(glob)
            .replaceAll(part -> Matcher.quoteReplacement(globPart(part.group())));
    try {
      return Pattern.compile(regex);
    } catch (PatternSyntaxException _) {
      throw mistake(glob, "a pattern for a program's name");
    }
  }

  private static String globPart(String part) {
    return switch (part) {
      case "*" -> ".*";
      case "?" -> ".";
      default ->
          part.startsWith("[") && part.length() > 1 ? part.replace('!', '^') : Pattern.quote(part);
    };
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
