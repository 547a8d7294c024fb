package dev.verbena.cli.support;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** One JSON object on one line, with its keys in the order of adding. */
public final class Json {
  private static final MathContext DIGITS = new MathContext(6);

  private final StringJoiner members = new StringJoiner(",", "{", "}");

  /** Adds a string, a boolean, a number, a list or another object. */
  public Json put(String key, Object value) {
    members.add(quote(key) + ":" + encode(value));
    return this;
  }

  @Override
  public String toString() {
    return members.toString();
  }

  private static String encode(Object value) {
    return switch (value) {
      case String text -> quote(text);
      case Double number when !Double.isFinite(number) -> "null";
      case Double number -> new BigDecimal(number, DIGITS).stripTrailingZeros().toPlainString();
      case List<?> items ->
          items.stream().map(Json::encode).collect(Collectors.joining(",", "[", "]"));
      default -> value.toString();
    };
  }

  private static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next == '"' || next == '\\') {
        quoted.append('\\').append(next);
      } else if (next < ' ' || next > '~') {
        quoted.append("\\u%04x".formatted((int) next));
      } else {
        quoted.append(next);
      }
    }
    return quoted.append('"').toString();
  }
}
