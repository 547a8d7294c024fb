package dev.verbena.cli.sdp;

import java.util.List;

/** This package's commands. */
public final class SdpCommands {
  private SdpCommands() {}

  /** Returns their classes. */
  public static List<Class<?>> all() {
    return List.of();
  }
}
