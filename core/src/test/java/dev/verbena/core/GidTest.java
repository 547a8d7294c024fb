package dev.verbena.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.InetAddress;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class GidTest {
  @ParameterizedTest
  @CsvSource({
    "239.1.1.1,       ::ffff:239.1.1.1,       01:00:5e:01:01:01, ff0e::ffff:ef01:101,  33:33:ef:01:01:01",
    "224.129.2.3,     ::ffff:224.129.2.3,     01:00:5e:01:02:03, ff0e::ffff:e081:203,  33:33:e0:81:02:03",
    "239.255.255.255, ::ffff:239.255.255.255, 01:00:5e:7f:ff:ff, ff0e::ffff:efff:ffff, 33:33:ef:ff:ff:ff",
    "ff05::a:1:3,     ff05::a:1:3,            33:33:00:01:00:03, ff05::a:1:3,          33:33:00:01:00:03"
  })
  void aGroupHasAGidAndAnEthernetAddressInEachVersion(
      String group, String v2, String v2Ethernet, String v1, String v1Ethernet) {
    InetAddress address = InetAddress.ofLiteral(group);
    assertEquals(v2, Gid.of(address).toString());
    assertEquals(Optional.of(v2Ethernet), Gid.of(address).ethernetAddress());
    assertEquals(v1, Gid.ofRoceV1(address).toString());
    assertEquals(Optional.of(v1Ethernet), Gid.ofRoceV1(address).ethernetAddress());
    assertTrue(Gid.of(address).isMulticast() && Gid.ofRoceV1(address).isMulticast());
  }

  @ParameterizedTest
  @ValueSource(strings = {"10.0.0.1", "223.255.255.255", "240.0.0.0", "fd77::1", "::e000:1"})
  void aHostHasOneGidAndNoRuleForItsEthernetAddress(String host) {
    InetAddress address = InetAddress.ofLiteral(host);
    Gid gid = Gid.of(address);
    assertFalse(gid.isMulticast());
    assertEquals(gid, Gid.ofRoceV1(address));
    assertEquals(address, gid.address());
    assertEquals(Optional.empty(), gid.ethernetAddress());
    assertEquals(OptionalInt.empty(), gid.vlan());
  }

  @ParameterizedTest
  @CsvSource({
    "fe80::202:c9ff:fe12:3456, 00:02:c9:12:34:56, -1",
    "fe80::fc:ff:fe00:1,       02:fc:00:00:00:01, -1",
    "fe80::202:c900:6412:3456, 00:02:c9:12:34:56, 100",
    "fe80::202:c900:12:3456,   00:02:c9:12:34:56, 0",
    "fe80::fdff:ff0f:ffff:ffff, ff:ff:ff:ff:ff:ff, 4095",
    "fe80::202:c910:12:3456,   00:02:c9:12:34:56, -1"
  })
  void aLinkLocalGidHoldsAnEthernetAddressAndMayHoldAVlan(String text, String ethernet, int vlan) {
    Gid gid = Gid.of(InetAddress.ofLiteral(text));
    assertEquals(Optional.of(ethernet), gid.ethernetAddress());
    assertEquals(vlan, gid.vlan().orElse(-1));
  }

  @ParameterizedTest
  @CsvSource({"0, 0, 0x0064", "3, 3, 0x6064", "7, 7, 0xe064", "8, 0, 0x0064", "13, 5, 0xa064"})
  void theLowBitsOfAServiceLevelAreThePriority(int serviceLevel, int priority, int tag) {
    assertEquals(priority, Gid.priorityOf(serviceLevel));
    assertEquals(tag, Gid.vlanTag(100, serviceLevel));
  }

  @Test
  void aServiceLevelOrAVlanOutOfRangeIsRefused() {
    assertThrows(IllegalArgumentException.class, () -> Gid.priorityOf(16));
    assertThrows(IllegalArgumentException.class, () -> Gid.priorityOf(-1));
    assertThrows(IllegalArgumentException.class, () -> Gid.vlanTag(4096, 0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "::",
        "::1",
        "1::",
        "2001:db8:0:1:1:1:1:1",
        "2001:0:0:1::1",
        "2001:db8::1:0:0:1",
        "10::100:0"
      })
  void aGidIsWrittenInTheShortestForm(String text) {
    assertEquals(text, Gid.of(InetAddress.ofLiteral(text)).toString());
  }
}
