package dev.verbena.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class RouteHeaderTest {
  @ParameterizedTest
  @ValueSource(strings = {"00", "ff", "66"})
  void anIpv4HeaderIsReadWhateverComesBeforeIt(String undefined) {
    assertReads(
        undefined.repeat(20) + "45b80098 00004000 0511 7a43 0a4d000b ef010101",
        "10.77.0.11",
        "239.1.1.1");
  }

  @Test
  void anIpv6HeaderIsRead() {
    assertReads(
        "6b8fffff 0084 11 05 fd770000000000000000000000000011 ff150000000000000000000000000001",
        "fd77::11",
        "ff15::1");
  }

  @Test
  void anIpv6SourceThatLooksLikeTheStartOfAnIpv4HeaderIsNotTakenForOne() {
    assertReads(
        "6b800000 0084 11 05 fd770000000000000000000045000011 fd770000000000000000000000000001",
        "fd77::4500:11",
        "fd77::1");
  }

  private static void assertReads(String hex, String source, String destination) {
    MemorySegment memory =
        MemorySegment.ofArray(HexFormat.of().parseHex("aabbcc" + hex.replace(" ", "")));
    Gid from = Gid.of(InetAddress.ofLiteral(source));
    Gid to = Gid.of(InetAddress.ofLiteral(destination));
    assertEquals(from, RouteHeader.source(memory, 3));
    assertEquals(to, RouteHeader.destination(memory, 3));
    assertTrue(RouteHeader.isFrom(memory, 3, from) && RouteHeader.isTo(memory, 3, to));
    assertFalse(RouteHeader.isFrom(memory, 3, to) || RouteHeader.isTo(memory, 3, from));
    assertEquals(5, RouteHeader.hopLimit(memory, 3));
    assertEquals(0xb8, RouteHeader.trafficClass(memory, 3));
  }
}
