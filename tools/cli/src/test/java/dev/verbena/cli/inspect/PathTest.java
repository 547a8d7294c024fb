package dev.verbena.cli.inspect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import org.junit.jupiter.api.Test;

final class PathTest {
  private static final String DOCTOR = "doctor --device roce --set port=23100 ";

  @Test
  void devicesExplainsAGroupInBothVersions() throws Exception {
    assertEquals(
        """
        {"to":"239.1.1.1","kind":"multicast","gid":"::ffff:239.1.1.1","mac":"01:00:5e:01:01:01",\
        "gid_v1":"ff0e::ffff:ef01:101","mac_v1":"33:33:ef:01:01:01","from":"127.0.0.1",\
        "from_gid":"::ffff:127.0.0.1","interface":"lo","service_level":13,"priority":5}
        """,
        Verbena.succeed("devices --json --to 239.1.1.1 --from 127.0.0.1 --service-level 13"));
  }

  @Test
  void devicesFindsTheVlanInAnOldStyleGid() throws Exception {
    String report =
        Verbena.succeed("devices --to fe80::202:c900:6412:3456 --from ::1 --service-level 3")
            .replaceAll(" +", " ");
    assertTrue(report.contains("Ethernet address 00:02:c9:12:34:56\n"), report);
    assertTrue(report.endsWith("priority 3\n VLAN 100\n 802.1Q tag 0x6064\n"), report);
  }

  @Test
  void doctorJoinsTheGroup() throws Exception {
    String report = Verbena.succeed(DOCTOR + "--to 239.1.1.1 --from 127.0.0.1");
    assertTrue(report.contains("::ffff:239.1.1.1"), report);
    assertTrue(report.contains("roce: joined the group; a datagram can carry 4096"), report);
  }

  @Test
  void doctorSaysWhyAnAddressHandleCannotWork() throws Exception {
    try (Verbena run = Verbena.start(DOCTOR + "--to ::1 --from 127.0.0.1")) {
      assertTrue(run.expect(1).out().contains("one is IPv4 and the other IPv6"), run::toString);
    }
  }
}
