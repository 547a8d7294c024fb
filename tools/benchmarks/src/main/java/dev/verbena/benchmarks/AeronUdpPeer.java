package dev.verbena.benchmarks;

import dev.verbena.benchmarks.programs.AeronUdp;
import java.util.List;

/** Aeron over UDP on loopback, with 8-byte messages. */
final class AeronUdpPeer {
  private AeronUdpPeer() {}

  /** Returns the rows that compare a device's small messages with it. */
  static List<Row> beside(Verbena device) {
    return List.of(
        Rows.reported(
            "send latency, 8 B, beside Aeron",
            Unit.MICROSECONDS,
            device.latency("send"),
            measurement("latency")),
        Rows.reported(
            "send rate, 8 B, in batches, beside Aeron",
            Unit.MESSAGES,
            device.rate("send --batch 64"),
            measurement("rate")));
  }

  private static Measurement measurement(String test) {
    return new Measurement(
        "Aeron UDP",
        test,
        seconds ->
            TwoEnds.onLoopback(
                    "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                    "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
                    "-Dagrona.disable.bounds.checks=true")
                .program(AeronUdp.class, test, seconds));
  }
}
