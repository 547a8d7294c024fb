package dev.verbena.interop.roce;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Datagrams and multicast, against Linux's udaddy and mckey on Soft-RoCE. */
class DatagramsInteropTest {
  private static final String GROUP = "239.1.1.1";

  @BeforeAll
  static void useSoftRoce() throws InterruptedException {
    Lab.use(SoftDevice.RXE);
  }

  @Test
  void udaddyWorksInBothRolesAndWiresharkReadsIt() throws Exception {
    try (Capture capture = new Capture("tap1", "udp port 4791")) {
      try (Program server = Lab.guestShell("udaddy -C 1 -b " + Lab.GUEST)) {
        Lab.awaitGuestListener(7174);
        Lab.verbenaHere("udaddy --device roce -C 1 -s " + Lab.GUEST).finish();
        Capture.assertShows(server.finish(), "test complete");
      }
      try (Program server = Lab.verbenaHere("udaddy --device roce -C 1 -b " + Lab.HOST)) {
        server.awaitOutput("listening");
        Capture.assertShows(Lab.guestShell("udaddy -C 1 -s " + Lab.HOST).finish(), "test complete");
        server.finish();
      }
      Capture.assertShows(capture.decode(), "ServiceIDResReq", "UD Send Only");
    }
  }

  @Test
  void linuxReachesTwoVerbenaReceivers() throws Exception {
    reach(
        () -> Lab.verbenaHere(mckey(Lab.HOST)),
        () -> linuxSender(Lab.GUEST),
        "listening",
        "received 1 of 1");
  }

  @Test
  void verbenaReachesTwoLinuxReceivers() throws Exception {
    try (Capture capture = new Capture("tap1", "udp port 4791")) {
      reach(
          () -> linuxReceiver(Lab.GUEST),
          () -> Lab.verbenaHere(mckey(Lab.HOST) + " -s"),
          "receiving data",
          "test complete");
      Capture.assertShows(capture.decode(), "UD Send Only Immediate QP=0xffffff");
    }
  }

  /**
   * Only a guest has VLAN devices, and Soft-RoCE holds the UDP port, so verbena has a namespace.
   */
  @Test
  void multicastCrossesAVlanInBothRoles() throws Exception {
    Lab.guestShell(
            """
        set -e; ip netns add far; ip link add near type veth peer name trunk netns far
        ip link add link near name near.7 type vlan id 7; ip address add 10.78.0.1/24 dev near.7
        ip link set near up; ip link set near.7 up; rdma link add rxe7 type rxe netdev near
        ip -n far link add link trunk name trunk.7 type vlan id 7; ip -n far address add 10.78.0.2/24 dev trunk.7
        for link in lo trunk trunk.7; do ip -n far link set $link up; done
        """)
        .finish();
    try {
      Function<String, Program> verbena =
          line ->
              Lab.guest(
                  Lab.join(List.of("ip", "netns", "exec", "far"), Lab.verbena(line.split(" "))));
      reach(
          () -> verbena.apply(mckey("10.78.0.2")),
          () -> linuxSender("10.78.0.1"),
          "listening",
          "received 1 of 1");
      reach(
          () -> linuxReceiver("10.78.0.1"),
          () -> verbena.apply(mckey("10.78.0.2") + " -s"),
          "receiving data",
          "test complete");
    } finally {
      Lab.guestShell("rdma link delete rxe7; ip link del near; ip netns del far").finish();
    }
  }

  private static void reach(
      Supplier<Program> receiver, Supplier<Program> sender, String ready, String done)
      throws InterruptedException {
    try (Program one = receiver.get();
        Program other = receiver.get()) {
      one.awaitOutput(ready);
      other.awaitOutput(ready);
      sender.get().finish();
      Capture.assertShows(one.finish(), done);
      Capture.assertShows(other.finish(), done);
    }
  }

  /** It does not wait for its message to leave, so on a busy machine one run may send nothing. */
  private static Program linuxSender(String address) {
    return Lab.guestShell(String.join(" && ", Collections.nCopies(3, mckey(address) + " -s")));
  }

  private static Program linuxReceiver(String address) {
    return Lab.guestShell("exec stdbuf -oL " + mckey(address));
  }

  /** With more than one message, Linux's sender exits before all have left. */
  private static String mckey(String address) {
    return "mckey -C 1 -m " + GROUP + " -b " + address;
  }
}
