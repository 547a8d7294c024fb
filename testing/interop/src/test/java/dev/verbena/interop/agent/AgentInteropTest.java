package dev.verbena.interop.agent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The agent, which finds the cards by itself, in two guests whose users have the same key. */
class AgentInteropTest {
  private static final String GIVE_KEY =
      "mkdir -p ~root/.verbena && umask 077 && seq 100 >~root/.verbena/key";

  @Test
  void anUnchangedProgramMovesToSoftRoce() throws Exception {
    Lab.use(SoftDevice.RXE);
    Lab.guestShell(GIVE_KEY).finish();
    Lab.host(Lab.script(), "add", "2").finish();
    try (Program server = Lab.guest(underAgent())) {
      inSecondGuest("sh", "-c", GIVE_KEY).finish();
      server.awaitOutput("listening");
      try (Program client = inSecondGuest(underAgent(Lab.GUEST))) {
        Lab.host("tcpdump", "-i", "tap2", "-nq", "-c", "300", "udp port 4791").finish();
        assertTheEchoesHaveLeftTcp();
        inSecondGuest("touch", PlainEcho.STOP).finish();
        assertEquals("listening\n" + client.finish(), server.finish());
      }
    } finally {
      Lab.host(Lab.script(), "remove", "2").finish();
    }
  }

  /** The bytes that wake a sleeping reader still go over TCP, one to a write. */
  private static void assertTheEchoesHaveLeftTcp() throws IOException, InterruptedException {
    try (Capture capture = new Capture("tap2", "udp port 4791 or tcp port " + PlainEcho.PORT)) {
      Lab.host("tcpdump", "-i", "tap2", "-nq", "-c", "300", "udp port 4791").finish();
      List<String> withText =
          capture.decode("-Y", "frame contains \"" + PlainEcho.TEXT + "\"").lines().toList();
      for (String direction : List.of(" 10.77.0.11 +RRoCE .*", " 10.77.0.12 +RRoCE .*")) {
        assertTrue(
            withText.stream().anyMatch(line -> line.matches(".*" + direction + "RDMA Write.*")),
            withText::toString);
      }
      assertEquals(List.of(), withText.stream().filter(line -> line.contains(" TCP ")).toList());
    }
  }

  private static Program inSecondGuest(String... command) {
    return Lab.host(Lab.join(List.of(Lab.script(), "guest", "2"), command));
  }

  private static String[] underAgent(String... arguments) {
    String jar =
        Stream.of(System.getProperty("java.class.path").split(":", -1))
            .filter(entry -> entry.contains("verbena-agent"))
            .findAny()
            .orElseThrow();
    List<String> java = List.of(Lab.java(PlainEcho.class.getName(), arguments));
    return Lab.join(
        List.of(java.getFirst(), "-javaagent:" + jar, "-Dverbena.agent.eager=true"),
        java.subList(1, java.size()).toArray(String[]::new));
  }
}
