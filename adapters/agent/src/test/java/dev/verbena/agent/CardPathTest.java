package dev.verbena.agent;

import static dev.verbena.agent.Jvms.AGENT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.harness.Seeds;
import dev.verbena.harness.cards.Fabric;
import dev.verbena.harness.cards.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The doubles serve one JVM, so two processes use the shm device in a card's place. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "Sockets move on Linux alone")
final class CardPathTest extends TwoPeers {
  private static final String KEY = "0123456789abcdef0123456789abcdef";

  @TempDir Path home;

  @ParameterizedTest
  @MethodSource("dev.verbena.harness.cards.Model#served")
  void everyByteArrivesInOrderOnEachKindOfCard(Model model) throws Exception {
    List<String> fastBytes =
        jvms.run(onDouble(model), RandomStreams.class, Seeds.first(), Seeds.effort(300))
            .lines()
            .toList();
    assertEquals(4, fastBytes.size(), fastBytes::toString);
    fastBytes.forEach(count -> assertTrue(Long.parseLong(count) > 0, fastBytes::toString));
  }

  @Test
  void itDoesWhatTheJdksOwnSocketDoes() throws Exception {
    assertEquals(
        jvms.run(List.of(), Contracts.class), jvms.run(onDouble(Model.IWARP), Contracts.class));
  }

  @Test
  void aFailedLinkLeavesTcpToCarryOnUnlessAWriteIsInDoubt() throws Exception {
    List<String> flags = flags("ibverbs", "-Dhost=127.77.0.1", "-Dverbena.ackTimeoutMs=4");
    String failed = "Connection reset: its RDMA connection failed";
    assertEquals(
        List.of("ibverbs:mlx5_0", failed, failed, failed, "5", "Connection reset", "300000"),
        jvms.run(flags, CutLink.class).lines().toList());
  }

  @Test
  void twoProcessesOfOneUserShareAKeyAndAWriteOutlivesItsWriter() throws Exception {
    connect(flags("shm"), flags("shm"));
    move();
    Path key = home.resolve(".verbena/key");
    assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(key)));
    long before = Long.parseLong(ask(client, "fastBytes"));
    assertEquals("done", ask(client, "write 100000"));
    assertTrue(Long.parseLong(ask(client, "fastBytes")) - before > 99_000);
    client.destroyForcibly().waitFor();
    assertEquals("100000", ask(server, "rest"));
  }

  @Test
  void aKeyIsTheSameHoweverAnEditorSavedIt() throws Exception {
    connect(withKey("a", KEY, "rw-------"), withKey("b", "\uFEFF" + KEY + "\r\n", "rw-r-----"));
    move();
    assertTrue(Long.parseLong(ask(client, "fastBytes")) > 0);
  }

  @Test
  void aPeerWithAnotherKeyStaysOnTcp() throws Exception {
    connect(withKey("a", KEY, "rw-------"), withKey("b", KEY + "!", "rw-------"));
    both("exchange 100", "exchange 100");
    assertEquals(
        "the peer has another key; give both hosts the same " + home.resolve("a"), reason(server));
    assertTrue(reason(client).endsWith("give both hosts the same " + home.resolve("b")));
    both("exchange 100", "exchange 100");
    assertEquals("tcp tcp", ask(server, "path") + " " + ask(client, "path"));
  }

  @ParameterizedTest
  @CsvSource({
    "short, rw-------, has under 32 characters",
    KEY + ", rw-r--r--, is open to all users; run chmod o= on it"
  })
  void aWeakKeyIsNotUsed(String key, String mode, String fault) throws Exception {
    connect(List.of(), withKey("key", key, mode));
    both("exchange 100", "exchange 100");
    assertEquals("the key " + home.resolve("key") + " " + fault, reason(client));
  }

  private List<String> withKey(String name, String key, String mode) throws IOException {
    Path file = Files.writeString(home.resolve(name), key);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
    return flags("shm", "-Dverbena.agent.key=" + file);
  }

  private List<String> onDouble(Model model) {
    List<String> flags = flags("ibverbs", "-Dhost=127.77.0.1");
    flags.addAll(Fabric.jvmOptions(model));
    return flags;
  }

  private List<String> flags(String device, String... more) {
    List<String> flags = new ArrayList<>(List.of(more));
    flags.addAll(
        List.of(
            AGENT,
            "--enable-native-access=ALL-UNNAMED",
            "-Duser.home=" + home,
            "-Dverbena.agent.device=" + device));
    return flags;
  }
}
