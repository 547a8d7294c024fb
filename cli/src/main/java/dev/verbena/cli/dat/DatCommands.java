package dev.verbena.cli.dat;

import java.util.List;

/** This package's commands. */
public final class DatCommands {
  private DatCommands() {}

  /** Returns their classes. */
  public static List<Class<?>> all() {
    return List.of();
  }
}
