package dev.verbena.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class AgentTest {
  private static final String SDP = "bind 127.0.0.1 *\nconnect 127.0.0.0/8 *";
  private static final String BOTH = "use both server * *:*\nuse both client * *:*";
  private static final String ELSEWHERE = "connect 192.0.2.1 *";

  @TempDir Path folder;
  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void stop() {
    started.forEach(Process::destroyForcibly);
  }

  @ParameterizedTest
  @CsvSource({"http, shm", "http, iwarp", "socket, shm", "socket, roce"})
  void unchangedProgramsSpeakSdpAndSoNotTcp(String kind, String device) throws Exception {
    String port = start(kind + "-server", "0", SDP, device).inputReader().readLine();
    assertEquals("+++", output(start(kind + "-client", port, SDP, device)));
    assertNotEquals("+++", output(start(kind + "-client", port, null, device)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "socket"})
  void tcpStaysWhereNoRuleSpeaksAndBothServesEither(String kind) throws Exception {
    String plain = start(kind + "-server", "0", ELSEWHERE, "shm").inputReader().readLine();
    assertEquals("+++", output(start(kind + "-client", plain, BOTH, "shm")));
    String twofold = start(kind + "-server", "0", BOTH, "shm").inputReader().readLine();
    assertEquals("+++", output(start(kind + "-client", twofold, ELSEWHERE, "shm")));
    assertEquals("+++", output(start(kind + "-client", twofold, SDP, "shm")));
  }

  @Test
  void aBadRuleStopsTheProgramWithItsLine() throws Exception {
    Process program = start("socket-server", "0", "\nbind here", "shm");
    assertTrue(output(program).contains("line 2"));
    assertEquals(1, program.waitFor());
  }

  private static String output(Process program) throws IOException {
    return program.inputReader().readAllAsString();
  }

  private Process start(String program, String port, String rules, String device)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-Dverbena.sdp.device=" + device,
                "-cp",
                System.getProperty("java.class.path")));
    if (rules != null) {
      // The tests run before the real jar is made.
      Path jar = Files.createTempFile(folder, "agent", ".jar");
      byte[] manifest =
          ("Manifest-Version: 1.0\nPremain-Class: " + Agent.class.getName() + "\n").getBytes(UTF_8);
      new JarOutputStream(
              Files.newOutputStream(jar), new Manifest(new ByteArrayInputStream(manifest)))
          .close();
      command.add(
          "-javaagent:"
              + jar
              + "="
              + Files.writeString(Files.createTempFile(folder, "sdp", ".conf"), rules));
    }
    Collections.addAll(command, Programs.class.getName(), program, port);
    started.add(new ProcessBuilder(command).redirectErrorStream(true).start());
    return started.getLast();
  }
}
