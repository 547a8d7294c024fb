package dev.verbena.sdp.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.sdp.rules.Rule.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives each socket its route. The first rule that covers it decides. Where none does, the route is
 * {@link Route#BOTH} if the file has {@code use tcp} rules and no others, and else TCP.
 */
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
    String[] lines =
        text.substring(text.startsWith("\uFEFF") ? 1 : 0)
            .replace("\r\n", "\n")
            .replace('\r', '\n')
            .split("\n", -1);
    List<Rule> rules = new ArrayList<>();
    boolean anyExcludes = false;
    boolean anyIncludes = false;
    for (int i = 0; i < lines.length; i++) {
      Rule rule;
      try {
        rule = RuleParser.parse(lines[i]);
      } catch (IllegalArgumentException e) {
        throw new IOException(
            "%s, line %d: %s: %s".formatted(source, i + 1, e.getMessage(), lines[i].strip()), e);
      }
      if (rule != null) {
        anyExcludes |= rule.route() == Route.TCP;
        anyIncludes |= rule.route() != Route.TCP;
        if (isFor(rule, programNames)) {
          rules.add(rule);
        }
      }
    }
    return new Rules(List.copyOf(rules), anyExcludes && !anyIncludes ? Route.BOTH : Route.TCP);
  }

  /** Returns whether any socket of this program can have the route {@link Route#SDP}. */
  public boolean hasStrictRule() {
    for (Rule rule : rules) {
      if (rule.route() == Route.SDP) {
        return true;
      }
    }
    return otherwise == Route.SDP;
  }

  /** Returns the route of a server that binds this address. */
  public Route toListen(InetSocketAddress local) {
    for (Rule rule : rules) {
      if ((rule.kind() == Kind.BIND || rule.kind() == Kind.SERVER) && rule.covers(local)) {
        return rule.route();
      }
    }
    return otherwise;
  }

  /** Returns the route of a client that connects to this address, and has not bound. */
  public Route toConnect(InetSocketAddress peer) {
    return toConnect(null, peer);
  }

  /**
   * Returns the route of a client.
   *
   * @param bound what the program asked to bind, with port 0 for any; null if it has not bound
   */
  public Route toConnect(@Nullable InetSocketAddress bound, InetSocketAddress peer) {
    for (Rule rule : rules) {
      Kind kind = rule.kind();
      if (kind == Kind.BIND
          ? bound != null && rule.covers(bound)
          : (kind == Kind.CLIENT || (kind == Kind.CONNECT && bound == null)) && rule.covers(peer)) {
        return rule.route();
      }
    }
    return otherwise;
  }

  private static boolean isFor(Rule rule, List<String> programNames) {
    for (String name : programNames) {
      if (Glob.matches(rule.program(), name)) {
        return true;
      }
    }
    return false;
  }

  /** A JVM goes by {@code java}, and by its main class or its jar. */
  private static List<String> programNames() {
    String main = System.getProperty("sun.java.command", "").split(" ", 2)[0];
    String file = main.substring(Math.max(main.lastIndexOf('/'), main.lastIndexOf('\\')) + 1);
    return List.of(
        "java", file, file.endsWith(".jar") ? file : file.substring(file.lastIndexOf('.') + 1));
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
