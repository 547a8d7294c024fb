package dev.verbena.interop.iwarp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import dev.verbena.interop.lab.Rping;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The iwarp device against the kernel's Soft-iWARP. */
class SoftIwarpInteropTest {
  @ParameterizedTest
  @ValueSource(strings = {"off", "on"})
  void rpingWorksInBothRolesAndWiresharkReadsIt(String crc) throws Exception {
    Lab.use(SoftDevice.SIW);
    try (Capture capture = new Capture("br0", "tcp and not port 7000")) {
      List<String> withClass = List.of("env", "JDK_JAVA_OPTIONS=-Dverbena.trafficClass=106");
      Rping rping =
          new Rping(
              command -> Lab.host(Lab.join(withClass, command)),
              "--device iwarp --set crc=" + crc,
              10);
      rping.verbenaPingsLinux(Lab.GUEST);
      rping.linuxPingsVerbena(Lab.HOST);
      Capture.assertShows(
          capture.decode(),
          "MPA Request Frame",
          "MPA Reply Frame",
          "Send",
          "Read Request",
          "Read Response",
          "Write");
      String details = capture.decode("-O", "iwarp_mpa", "-Y", "iwarp_mpa");
      assertEquals(crc.equals("on"), details.contains("Good CRC32"));
      assertFalse(details.contains("Bad CRC32"));
      String ours = "iwarp_mpa && ip.src == " + Lab.HOST;
      String lengths = capture.decode("-Y", ours, "-T", "fields", "-e", "iwarp_mpa.ulpdulength");
      assertEquals(
          14 + 1424,
          Stream.of(lengths.split("[,\n]"))
              .filter(length -> length.matches("\\d+"))
              .mapToInt(Integer::parseInt)
              .max()
              .orElseThrow(),
          "a tagged header, and the payload that fits an Ethernet segment");
      String classes = capture.decode("-Y", ours, "-T", "fields", "-e", "ip.dsfield.dscp");
      assertEquals(
          List.of("26"), classes.lines().filter(line -> line.matches("\\d+")).distinct().toList());
    }
  }

  /** Soft-iWARP has both revisions, so a relay closes the first connection as an old card does. */
  @Test
  void linuxTakesTheSecondTryWithRevision1() throws Exception {
    Lab.use(SoftDevice.SIW);
    // With -q rping sets its read depths. Without, it takes the request's, and revision 1 has none.
    String pings = " -C 3 -S 5000 -V -v";
    try (Program server =
            Lab.guest(("rping -s -q -a " + Lab.GUEST + " -p 7190" + pings).split(" "));
        ServerSocket relay = new ServerSocket(0, 2, InetAddress.ofLiteral(Lab.HOST))) {
      Lab.awaitGuestListener(7190);
      relay.setSoTimeout(60_000);
      String ping = "rping --device iwarp -c -a " + Lab.HOST + " -p " + relay.getLocalPort();
      try (Program client = Lab.host(Lab.verbena((ping + pings).split(" ")))) {
        relay.accept().close();
        try (Socket near = relay.accept();
            Socket far = new Socket(InetAddress.ofLiteral(Lab.GUEST), 7190)) {
          byte[] request = near.getInputStream().readNBytes(20);
          assertEquals(1, request[17], "the revision");
          far.getOutputStream().write(request);
          Thread.startVirtualThread(() -> forward(near, far));
          Thread.startVirtualThread(() -> forward(far, near));
          Capture.assertShows(client.finish(), "rdma-ping-2: ");
          Capture.assertShows(server.finish(), "rdma-ping-2: ");
        }
      }
    }
  }

  private static void forward(Socket from, Socket to) {
    try {
      from.getInputStream().transferTo(to.getOutputStream());
      to.shutdownOutput();
    } catch (IOException _) {
      // The two programs report a stream that broke too early.
    }
  }
}
