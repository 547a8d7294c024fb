package dev.verbena.dat.conf;

import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.ProviderEntry;
import dev.verbena.dat.ThreadSafety;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one line of {@code dat.conf}: eight fields, bare or in quotes, and perhaps a comment. */
final class ConfLine {
  private static final int FIELDS = 8;
  private static final Pattern VERSION =
      Pattern.compile("([uk])(\\d{1,4})\\.(\\d{1,4})", Pattern.CASE_INSENSITIVE);

  private final String line;
  private int at;

  private ConfLine(String line) {
    this.line = line;
  }

  /** Returns the entry, or nothing for a blank line or a comment. */
  static Optional<ProviderEntry> parse(String line) throws ParseException {
    // Text copied from a web page has no-break spaces.
    return new ConfLine(line.replace('\u00a0', ' ')).entry();
  }

  private Optional<ProviderEntry> entry() throws ParseException {
    List<String> fields = new ArrayList<>();
    while (skipToField()) {
      fields.add(line.charAt(at) == '"' ? quoted() : bare());
    }
    if (fields.isEmpty()) {
      return Optional.empty();
    } else if (fields.size() != FIELDS) {
      throw bad(
          "an entry has 8 fields and this has "
              + fields.size()
              + "; write NAME u2.0 nonthreadsafe default LIBRARY dapl.2.0 \"eth0 0\" \"\"");
    } else if (fields.getFirst().isBlank()) {
      throw bad("the adapter's name is empty");
    }
    return Optional.of(
        new ProviderEntry(
            fields.get(0),
            version(fields.get(1)),
            choice(fields.get(2), "threadsafe")
                ? ThreadSafety.THREADSAFE
                : ThreadSafety.NONTHREADSAFE,
            choice(fields.get(3), "default"),
            fields.get(4),
            fields.get(5),
            fields.get(6),
            fields.get(7)));
  }

  private boolean skipToField() {
    while (at < line.length() && Character.isWhitespace(line.charAt(at))) {
      at++;
    }
    return at < line.length() && line.charAt(at) != '#';
  }

  /** As in uDAPL, a # inside a field starts no comment. */
  private String bare() throws ParseException {
    int start = at;
    for (; at < line.length(); at++) {
      char next = line.charAt(at);
      if (next == '\u201c' || next == '\u201d') {
        throw bad("it has a curly quote; use a straight one (\")");
      } else if (Character.isWhitespace(next) || next == '"') {
        break;
      }
    }
    return line.substring(start, at);
  }

  /** A backslash escapes only a quote or a backslash, so that Windows paths keep theirs. */
  private String quoted() throws ParseException {
    StringBuilder field = new StringBuilder();
    for (at++; at < line.length(); at++) {
      if (line.charAt(at) == '"') {
        at++;
        return field.toString();
      } else if (line.startsWith("\\\"", at) || line.startsWith("\\\\", at)) {
        at++;
      }
      field.append(line.charAt(at));
    }
    throw bad("a quote is not closed");
  }

  private ApiVersion version(String field) throws ParseException {
    Matcher parts = VERSION.matcher(field);
    if (!parts.matches()) {
      throw bad("'" + field + "' is not an API version, such as u1.2 or u2.0");
    }
    return new ApiVersion(
        parts.group(1).equalsIgnoreCase("k"),
        Integer.parseInt(parts.group(2)),
        Integer.parseInt(parts.group(3)));
  }

  private boolean choice(String field, String yes) throws ParseException {
    if (!field.equalsIgnoreCase(yes) && !field.equalsIgnoreCase("non" + yes)) {
      throw bad("'%s' should be %s or non%s".formatted(field, yes, yes));
    }
    return field.equalsIgnoreCase(yes);
  }

  private ParseException bad(String problem) {
    return new ParseException(problem, at);
  }
}
