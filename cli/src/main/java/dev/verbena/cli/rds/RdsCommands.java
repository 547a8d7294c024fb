package dev.verbena.cli.rds;

import java.util.List;

/** This package's commands. */
public final class RdsCommands {
  private RdsCommands() {}

  /** Returns their classes. */
  public static List<Class<?>> all() {
    return List.of();
  }
}
