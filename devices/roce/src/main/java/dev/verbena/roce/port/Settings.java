package dev.verbena.roce.port;

import dev.verbena.roce.wire.Packet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a user can set on the device.
 *
 * @param udpPort where this end and its peers take packets
 * @param mtu the most data in a packet, where the link allows as much
 * @param loss the share of outgoing packets to throw away, for testing
 * @param ecn whether the network may mark a connection's packets in place of dropping them
 */
public record Settings(int udpPort, int mtu, double loss, boolean ecn) {
  public static final Set<String> NAMES = Set.of("port", "mtu", "loss", "ecn");

  private static final int ECN_BITS = 3;
  private static final int ECT_0 = 2;

  /** Reads and checks {@link dev.verbena.core.DeviceOptions#settings}. */
  public static Settings from(Map<String, String> given) {
    double port =
        number(
            given,
            "port",
            Packet.UDP_PORT,
            "a UDP port from 1 to 65535",
            n -> n >= 1 && n <= 65_535 && n % 1 == 0);
    double mtu =
        number(
            given,
            "mtu",
            Packet.MAX_PAYLOAD,
            "256, 512, 1024, 2048 or 4096",
            Set.of(256.0, 512.0, 1024.0, 2048.0, 4096.0)::contains);
    double loss =
        number(given, "loss", 0, "a share from 0 to 1, such as 0.01", n -> n >= 0 && n <= 1);
    String ecn = given.getOrDefault("ecn", "on");
    if (!ecn.equals("on") && !ecn.equals("off")) {
      throw refusal("ecn", "on or off", ecn);
    }
    return new Settings((int) port, (int) mtu, loss, ecn.equals("on"));
  }

  /** Returns a traffic class with the ECN bits that a connection's packets have. */
  public int withEcn(int trafficClass) {
    return (trafficClass & ~ECN_BITS) | (ecn ? ECT_0 : 0);
  }

  Settings withUdpPort(int other) {
    return new Settings(other, mtu, loss, ecn);
  }

  private static double number(
      Map<String, String> given,
      String name,
      double usual,
      String wanted,
      Predicate<Double> valid) {
    String text = given.get(name);
    if (text == null) {
      return usual;
    }
    if (!text.matches("\\d+(\\.\\d+)?") || !valid.test(Double.valueOf(text))) {
      throw refusal(name, wanted, text);
    }
    return Double.parseDouble(text);
  }

  private static IllegalArgumentException refusal(String name, String wanted, String text) {
    return new IllegalArgumentException(
        "The roce device's setting '%s' must be %s, not '%s'".formatted(name, wanted, text));
  }
}
