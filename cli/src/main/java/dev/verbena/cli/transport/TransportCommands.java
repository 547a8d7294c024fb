package dev.verbena.cli.transport;

import java.util.List;

/** This package's commands. */
public final class TransportCommands {
  private TransportCommands() {}

  /** Returns their classes. */
  public static List<Class<?>> all() {
    return List.of();
  }
}
