package dev.verbena.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NetworkOptionsTest {
  @AfterEach
  void clearProperties() {
    List.of("trafficClass", "serviceLevel", "ackTimeoutMs")
        .forEach(name -> System.clearProperty("verbena." + name));
  }

  @Test
  void systemPropertiesAreTheDefaultsAndAnOptionWins() {
    ConnectionOptions options = ConnectionOptions.defaults();
    assertEquals(Duration.ofMillis(64), options.ackTimeout());
    System.setProperty("verbena.trafficClass", "106");
    System.setProperty("verbena.serviceLevel", "3");
    System.setProperty("verbena.ackTimeoutMs", "8");
    assertEquals(106, options.trafficClass());
    assertEquals(3, options.serviceLevel());
    assertEquals(Duration.ofMillis(8), options.ackTimeout());
    assertEquals(106, DatagramOptions.defaults().trafficClass());
    assertEquals(3, DatagramOptions.defaults().serviceLevel());
    assertEquals(0, options.trafficClass(0).trafficClass());
    assertEquals(0, DatagramOptions.defaults().serviceLevel(0).serviceLevel());
  }

  @Test
  void aBadPropertyIsRefusedByName() {
    for (String bad : List.of("256", "-1", "AF31", "")) {
      System.setProperty("verbena.trafficClass", bad);
      String message =
          assertThrows(IllegalArgumentException.class, ConnectionOptions.defaults()::trafficClass)
              .getMessage();
      assertTrue(message.contains("verbena.trafficClass") && message.contains("255"), message);
    }
  }

  @Test
  void aQueuePairAddressHasTheDocumentedBytesAndRefusesOthers() {
    var address = new QueuePairAddress(new Gid(0xfe80L << 48, 9), 0xa001, 4096, 0x11, 0xabcdef);
    String hex = "fe800000000000000000000000000009" + "a001" + "1000" + "00000011" + "00abcdef";
    assertEquals(hex, HexFormat.of().formatHex(address.toBytes()));
    assertEquals(address, QueuePairAddress.from(HexFormat.of().parseHex(hex)));
    assertThrows(IllegalArgumentException.class, () -> QueuePairAddress.from(new byte[27]));
    assertThrows(IllegalArgumentException.class, () -> QueuePairAddress.from(new byte[28]));
  }
}
