package dev.verbena.agent;

import static dev.verbena.agent.Jvms.AGENT;
import static dev.verbena.agent.Jvms.output;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "Sockets move on Linux alone")
final class RulesTest {
  private static final String SDP = "bind 127.0.0.1 *\nconnect 127.0.0.0/8 *";
  private static final String BOTH = "use both server * *:*\nuse both client * *:*";
  private static final String ELSEWHERE = "connect 192.0.2.1 *";

  @RegisterExtension final Jvms jvms = new Jvms();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"http, shm", "http, iwarp", "socket, shm", "socket, roce"})
  void strictRulesSpeakSdpAndSoNotTcp(String kind, String device) throws Exception {
    String port = start(kind + "-server", "0", SDP, device).inputReader().readLine();
    assertEquals("+++", output(start(kind + "-client", port, SDP, device)));
    assertNotEquals("+++", output(jvms.start(List.of(), Programs.class, kind + "-client", port)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "socket"})
  void tcpServesWhereNoStrictRuleSpeaks(String kind) throws Exception {
    String port = start(kind + "-server", "0", ELSEWHERE, "shm").inputReader().readLine();
    assertEquals("+++", output(start(kind + "-client", port, BOTH, "shm")));
    port = start(kind + "-server", "0", BOTH, "shm").inputReader().readLine();
    assertEquals("+++", output(start(kind + "-client", port, BOTH, "shm")));
  }

  @ParameterizedTest
  @CsvSource({
    "use both server * *:*;use both client * *:*, shm",
    "use tcp client * 192.0.2.1:*, shm",
    "use both server * *:*;use both client * *:*;connect 192.0.2.1 *, shm",
    "use tcp client * 127.0.0.1:*, the rules keep it on TCP",
    "use both server * *:*, the rules keep it on TCP"
  })
  void rulesSayWhichSocketsMayMove(String rules, String outcome) throws Exception {
    assertEquals(outcome, output(start("path", "0", rules.replace(';', '\n'), "shm")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp"})
  void anSdpSocketDoesWhatTheJdksOwnSocketDoes(String device) throws Exception {
    assertEquals(
        sdpContracts(jvms.run(List.of(), Contracts.class)),
        sdpContracts(jvms.run(flags(SDP, device), Contracts.class)));
  }

  /** Leaves out what SDP lacks, and the cases that count on a write arriving before it returns. */
  private static List<String> sdpContracts(String output) {
    String others = "urgent data|asynchronous|available|unread|closed peer|is a level|has left";
    return output.lines().filter(line -> !line.matches(".*(" + others + ").*")).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"platform", "virtual"})
  void oneSelectorOfTheJdksServesSdpAndTcp(String thread) throws Exception {
    assertEquals(
        """
        sun.nio.ch.SocketChannelImpl sun.nio.ch.ServerSocketChannelImpl sun.nio.ch.EPollSelectorImpl
        shm tcp
        1202 echoes
        timed out beside a writer
        a selector with no key sleeps\
        """,
        jvms.run(
            flags("bind 127.0.0.2 *\nconnect 127.0.0.2 *", "shm"), MixedSelector.class, thread));
  }

  @Test
  void anAsynchronousChannelFailsOpenlyUnderAStrictRule() throws Exception {
    String port = start("socket-server", "0", SDP, "iwarp").inputReader().readLine();
    String output = output(start("asynchronous", port, SDP, "iwarp"));
    assertTrue(output.contains("ConnectException: The rules ask for SDP"), output);
  }

  @ParameterizedTest
  @ValueSource(strings = {"roce", "iwarp"})
  void anSdpSocketIsListedWithItsDevice(String device) throws Exception {
    assertEquals(device, output(start("path", "0", SDP, device)));
  }

  @Test
  void aSocketThatAsksForNoProxyUsesNone() throws Exception {
    assertEquals("connected", output(start("no-proxy", "0", ELSEWHERE, "shm")));
  }

  @Test
  void aProxyIsReachedOverTcp() throws Exception {
    try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      proxy.setSoTimeout(60_000);
      start("socks", Integer.toString(proxy.getLocalPort()), SDP, "shm");
      try (Socket client = proxy.accept()) {
        assertEquals(5, client.getInputStream().read(), "the version of SOCKS");
      }
    }
  }

  @Test
  void aProgramMayHaveItsOwnSocketFactory() throws Exception {
    assertEquals("77", output(start("own-factory", "0", SDP, "shm")));
  }

  @Test
  void aSocketKeepsItsOptionsAndItsPortWhenARuleCoversIt() throws Exception {
    assertEquals("true 60000 shm timed out", output(start("options", "0", SDP, "shm")));
  }

  @Test
  void aBadRuleStopsTheProgramWithItsLine() throws Exception {
    Process program = start("socket-server", "0", "\nbind here", "shm");
    assertTrue(output(program).contains("line 2"));
    assertEquals(1, program.waitFor());
  }

  private Process start(String program, String port, String rules, String device)
      throws IOException {
    return jvms.start(flags(rules, device), Programs.class, program, port);
  }

  private List<String> flags(String rules, String device) throws IOException {
    Path file = Files.writeString(Files.createTempFile(folder, "sdp", ".conf"), rules);
    return List.of(AGENT + "=" + file, "-Dverbena.sdp.device=" + device);
  }
}
