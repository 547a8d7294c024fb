package dev.verbena.core.spi;

import jdk.jfr.FlightRecorder;

/** The way to JMX and Flight Recorder, either of which a trimmed runtime may lack. */
final class Monitoring {
  private static final boolean JMX =
      has("java.management") && !"false".equals(System.getProperty("verbena.jmx"));
  private static final boolean JFR = has("jdk.jfr");

  private Monitoring() {}

  /** Shows a device through JMX, and returns what ends that. */
  static Runnable show(AbstractDevice device) {
    return JMX ? DeviceBean.register(device) : () -> {};
  }

  /** Returns whether {@link FlightEvents} may be used, and has anyone to tell. */
  static boolean mayRecord() {
    return JFR && FlightRecorder.isInitialized();
  }

  private static boolean has(String module) {
    return ModuleLayer.boot().findModule(module).isPresent();
  }
}
