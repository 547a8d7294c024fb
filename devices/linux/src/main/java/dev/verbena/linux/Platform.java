package dev.verbena.linux;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** Says whether the calls in this package can be made here. Loads nothing native. */
public final class Platform {
  private Platform() {}

  /** Returns why a device that needs Linux cannot run here, if it cannot. */
  public static Optional<RdmaException> failure(String device) {
    String system = System.getProperty("os.name");
    String processor = System.getProperty("os.arch");
    if ("Linux".equals(system) && ("amd64".equals(processor) || "aarch64".equals(processor))) {
      return Optional.empty();
    }
    return Optional.of(
        new RdmaException(
            Reason.DEVICE_UNAVAILABLE,
            "The %s device needs Linux on x86-64 or AArch64, and this is %s on %s"
                .formatted(device, system, processor),
            "Use the iwarp device, which runs wherever Java does."));
  }

  /** As {@link #failure}, and also checks that the JVM lets this module call native code. */
  public static Optional<RdmaException> probe(String device) {
    return failure(device).or(() -> nativeAccessFailure(device));
  }

  /** Returns whether the calls can be made with no warning from the JVM. */
  public static boolean isGranted() {
    return failure("").isEmpty() && Platform.class.getModule().isNativeAccessEnabled();
  }

  static boolean isArm() {
    return "aarch64".equals(System.getProperty("os.arch"));
  }

  private static Optional<RdmaException> nativeAccessFailure(String device) {
    try {
      var _ = MemorySegment.NULL.reinterpret(0);
      return Optional.empty();
    } catch (IllegalCallerException e) {
      return Optional.of(
          new RdmaException(
              Reason.DEVICE_UNAVAILABLE,
              "The " + device + " device calls the C library, and this JVM denies native access",
              "Start Java with --enable-native-access=ALL-UNNAMED, or on the module path with"
                  + " --enable-native-access=dev.verbena.linux,dev.verbena.ibverbs."));
    }
  }
}
