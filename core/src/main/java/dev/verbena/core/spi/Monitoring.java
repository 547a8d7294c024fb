package dev.verbena.core.spi;

import jdk.jfr.FlightRecorder;

/** The way to Flight Recorder, which a trimmed runtime may lack. */
final class Monitoring {
  private static final boolean JFR = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private Monitoring() {}

  /** Returns whether {@link FlightEvents} may be used, and has anyone to tell. */
  static boolean mayRecord() {
    return JFR && FlightRecorder.isInitialized();
  }
}
