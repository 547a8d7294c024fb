package dev.verbena.cli.rds;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time as rds-tools does: {@code 0.5}, {@code 10ms}, {@code 10msec}, {@code 50usec}. */
final class Interval implements ITypeConverter<Duration> {
  private static final Pattern FORM =
      Pattern.compile("((?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?)(?:([mu])s(?:ec)?)?");

  @Override
  public Duration convert(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new TypeConversionException(
          "'" + text + "' is not a time, such as 0.5 (seconds), 10msec or 50usec");
    }
    double unitNs = parts.group(2) == null ? 1e9 : parts.group(2).equals("m") ? 1e6 : 1e3;
    return Duration.ofNanos(Math.round(Double.parseDouble(parts.group(1)) * unitNs));
  }
}
