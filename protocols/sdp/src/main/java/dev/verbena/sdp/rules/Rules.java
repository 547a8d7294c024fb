package dev.verbena.sdp.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Says which sockets use SDP. The first rule that covers an address decides. */
public final class Rules {
  private static final int MOST_BYTES = 1 << 20;

  /** SDP for every address. */
  public static final Rules ALWAYS = new Rules(List.of(), Route.SDP);

  private final List<Rule> rules;
  private final Route otherwise;

  private Rules(List<Rule> rules, Route otherwise) {
    this.rules = rules;
    this.otherwise = otherwise;
  }

  /** Reads a file in either format, keeping the rules for this program. */
  public static Rules read(Path file) throws IOException {
    String text;
    try {
      // Only comments can be other than ASCII, so a byte that is not UTF-8 is of no account.
      text = text(file);
    } catch (IOException e) {
      throw new IOException("Cannot read the SDP rules in " + file + ": " + e, e);
    }
    return parse(file.toString(), text, programNames());
  }

  static Rules parse(String source, String text, List<String> programNames) throws IOException {
    if (text.indexOf('\0') >= 0) {
      throw new IOException(source + " is not UTF-8 or ASCII text. Save it as UTF-8.");
    }
    List<String> lines = text.replaceFirst("^\uFEFF", "").lines().toList();
    List<Rule> rules = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      try {
        RuleParser.parse(lines.get(i))
            .filter(rule -> programNames.stream().anyMatch(rule.program().asMatchPredicate()))
            .ifPresent(rules::add);
      } catch (IllegalArgumentException e) {
        throw new IOException(
            "%s, line %d: %s: %s".formatted(source, i + 1, e.getMessage(), lines.get(i).strip()),
            e);
      }
    }
    return new Rules(List.copyOf(rules), Route.TCP);
  }

  /** Returns the route of a server that binds this address. */
  public Route toListen(InetSocketAddress address) {
    return find(true, address);
  }

  /** Returns the route of a client that connects to this address. */
  public Route toConnect(InetSocketAddress address) {
    return find(false, address);
  }

  private Route find(boolean listens, InetSocketAddress address) {
    return rules.stream()
        .filter(
            rule -> rule.listens() == listens && !address.isUnresolved() && rule.covers(address))
        .map(Rule::route)
        .findFirst()
        .orElse(otherwise);
  }

  /** A JVM goes by {@code java}, and by its main class or its jar. */
  private static List<String> programNames() {
    String main = System.getProperty("sun.java.command", "").split(" ", 2)[0];
    String file = main.replaceFirst(".*[/\\\\]", "");
    return List.of("java", file, file.endsWith(".jar") ? file : file.replaceFirst(".*\\.", ""));
  }

  private static String text(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new IOException("it has more than 1 MiB, so it is no file of rules");
      }
      return new String(bytes, UTF_8);
    }
  }
}
