package dev.verbena.ibverbs.binding;

import java.lang.foreign.SymbolLookup;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What lets a test put doubles in the place of the C libraries and the cards. None of it is in
 * effect unless the system property {@code verbena.ibverbs.standIn} names a {@link SymbolLookup}
 * class, whose instance may set the other two properties.
 */
public final class StandIn {
  private static final @Nullable String LIBRARIES = System.getProperty("verbena.ibverbs.standIn");

  private StandIn() {}

  /** Returns whether the functions are Java code, which a critical downcall must not reach. */
  public static boolean isActive() {
    return LIBRARIES != null;
  }

  static SymbolLookup libraries() {
    try {
      return Class.forName(
              Objects.requireNonNull(LIBRARIES), true, ClassLoader.getSystemClassLoader())
          .asSubclass(SymbolLookup.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot make the stand-in " + LIBRARIES, e);
    }
  }

  /** Returns the directory that has {@code sys}, {@code proc} and {@code dev}. */
  static Path root() {
    return Path.of(isActive() ? System.getProperty("verbena.ibverbs.root", "/") : "/");
  }

  /** Returns the doubles' addresses. Only loopback addresses can be had without privilege. */
  public static List<InetAddress> addresses() {
    return isActive()
        ? Pattern.compile(" ")
            .splitAsStream(System.getProperty("verbena.ibverbs.addresses", ""))
            .filter(literal -> !literal.isEmpty())
            .map(InetAddress::ofLiteral)
            .toList()
        : List.of();
  }
}
