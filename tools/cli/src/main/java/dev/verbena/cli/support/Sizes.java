package dev.verbena.cli.support;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads and writes numbers of bytes: {@code 4096}, {@code 4k}, {@code 1MiB}. Units are binary. */
public final class Sizes implements ITypeConverter<Long> {
  private static final Pattern FORM =
      Pattern.compile("(\\d+) ?(?:([kmg])(?:i?b)?|b)?", Pattern.CASE_INSENSITIVE);
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB");

  @Override
  public Long convert(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new TypeConversionException("'" + text + "' is not a size, such as 4096, 4k or 1MiB");
    }
    String unit = parts.group(2);
    int power = unit == null ? 0 : 1 + "kmg".indexOf(unit.toLowerCase(Locale.ROOT));
    try {
      return Math.multiplyExact(Long.parseLong(parts.group(1)), 1L << (10 * power));
    } catch (ArithmeticException | NumberFormatException _) {
      throw new TypeConversionException("'" + text + "' is too large");
    }
  }

  /** Returns the size in the largest unit that divides it. */
  public static String text(long bytes) {
    int power = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.size() - 1);
    return (bytes >> (10 * power)) + " " + UNITS.get(power);
  }
}
