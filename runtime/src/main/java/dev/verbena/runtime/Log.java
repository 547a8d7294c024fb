package dev.verbena.runtime;

import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** The {@code dev.verbena} logger, looked up only when there is something to say: that is slow. */
public final class Log {
  private Log() {}

  /** Loads this class while that is possible: a class file takes a descriptor too. */
  static void load() {}

  public static void debug(String message, @Nullable Throwable cause) {
    log(Level.DEBUG, message, cause);
  }

  public static void warning(String message, @Nullable Throwable cause) {
    log(Level.WARNING, message, cause);
  }

  public static void error(String message, @Nullable Throwable cause) {
    log(Level.ERROR, message, cause);
  }

  private static void log(Level level, String message, @Nullable Throwable cause) {
    try {
      System.getLogger("dev.verbena").log(level, message, cause);
    } catch (RuntimeException | Error _) {
      // Logging needs descriptors and memory, whose lack must not end an event loop.
    }
  }
}
