package dev.verbena.cli.datagram;

import java.util.List;

/** This package's commands. */
public final class DatagramCommands {
  private DatagramCommands() {}

  /** Returns their classes. */
  public static List<Class<?>> all() {
    return List.of(MckeyCommand.class, UdaddyCommand.class);
  }
}
