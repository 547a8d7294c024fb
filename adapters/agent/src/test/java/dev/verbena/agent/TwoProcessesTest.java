package dev.verbena.agent;

import static dev.verbena.agent.Jvms.AGENT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Errno;
import dev.verbena.linux.LocalMessage;
import dev.verbena.linux.LocalSocket;
import dev.verbena.linux.SocketProof;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "Sockets move on Linux alone")
final class TwoProcessesTest extends TwoPeers {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatAWriterWroteOutlivesIt(boolean killed) throws Exception {
    connectAndMove();
    assertEquals("done", ask(client, "write 700000"));
    if (killed) {
      client.destroyForcibly();
    } else {
      client.getOutputStream().close();
    }
    client.waitFor();
    assertEquals("700000", ask(server, "rest"));
  }

  @Test
  void aReaderThatDiesWithBytesUnreadResetsTheConnection() throws Exception {
    connectAndMove();
    both("exchange 20", "exchange-and-write 20");
    server.destroyForcibly().waitFor();
    assertEquals("Connection reset", ask(client, "rest"));
  }

  @Test
  void aWriterLearnsThatItsReaderHasDied() throws Exception {
    connectAndMove();
    server.destroyForcibly().waitFor();
    // The first write is accepted, as on TCP.
    Thread.sleep(25);
    assertEquals("Broken pipe", ask(client, "write-twice"));
  }

  @Test
  void anExchangeAllocatesNothingAndAnIdleSocketGivesItsMemoryBack() throws Exception {
    connectAndMove();
    both("allocated 20000", "allocated 20000");
    Jvms.tell(server, "exchange 20000");
    long allocated = Long.parseLong(ask(client, "allocated 20000"));
    assertTrue(allocated < 20000, allocated + " bytes");
    assertEquals("done", server.inputReader().readLine());

    assertEquals("done", ask(client, "write 900000"));
    assertTrue(Integer.parseInt(ask(client, "shared-kb")) > 800);
    assertEquals("done", ask(server, "skip 900000"));
    while (Integer.parseInt(ask(client, "shared-kb")) > 128) {
      Thread.sleep(50);
    }
    both("exchange 100", "exchange 100");
  }

  @Test
  void aStreamThatIsFasterThanItsReaderLeavesTcpToo() throws Exception {
    connect(List.of(AGENT), List.of(AGENT));
    // The reader's small reads keep TCP full.
    Jvms.tell(server, "rest-slowly");
    do {
      assertEquals("done", ask(client, "stream 1000"));
    } while (Long.parseLong(ask(client, "fastBytes")) < 50_000_000);
    assertEquals("done", ask(client, "close"));
    assertEquals(0, Long.parseLong(server.inputReader().readLine()) % (1000 << 16));
  }

  @Test
  void byDefaultAJvmMovesNothingUntilThatPays() throws Exception {
    List<String> flags = List.of(AGENT, "-Dverbena.agent.eager=false");
    connect(flags, flags);
    both("exchange 5000", "exchange 5000");
    assertEquals("this JVM has not had enough traffic to gain", ask(client, "reason"));
    move();
    assertTrue(Long.parseLong(ask(client, "fastBytes")) > 0);
  }

  @Test
  void aPeerWithNoAgentSeesPlainTcp() throws Exception {
    connect(List.of(), List.of(AGENT));
    both("exchange 2000", "exchange 2000");
    awaitListener();
    both("exchange 2000", "exchange 2000");
    assertEquals("tcp", ask(client, "path"));
  }

  @Test
  void aProcessThatDoesNotHoldTheSocketIsGivenNothing() throws Exception {
    connect(List.of(), List.of(AGENT));
    both("exchange 200", "exchange 200");
    int channel = LocalSocket.open();
    assertEquals(0, LocalSocket.bind(channel, "verbena-agent/1/%016x".formatted(channelNumber())));
    assertEquals(0, LocalSocket.connect(channel, awaitListener()));
    int proof = SocketProof.create(channel, channelNumber());
    LocalMessage message = new LocalMessage(1);
    assertEquals(1, message.send(channel, 1, proof));
    assertEquals(0, receive(message, channel));
    Descriptors.close(proof);
    Descriptors.close(channel);
    assertEquals("the process that answered does not hold the peer's socket", reason(client));
  }

  @Test
  void aProcessThatPassesTheTrueProofOnIsGivenNothing() throws Exception {
    connect(List.of(AGENT), List.of(AGENT));
    int listener = LocalSocket.open();
    assertEquals(0, LocalSocket.bind(listener, place()));
    LocalSocket.listen(listener, 1);
    // Many small writes make the client busy, while the server has yet to read them.
    for (int i = 0; i < 130; i++) {
      assertEquals("done", ask(client, "write 1"));
    }
    int fromClient;
    while ((fromClient = LocalSocket.accept(listener)) < 0) {
      Thread.sleep(5);
    }
    Descriptors.close(listener);
    LocalMessage message = new LocalMessage(1);
    assertEquals(1, receive(message, fromClient));
    int proof = message.descriptor();

    Jvms.tell(client, "write 600000");
    assertEquals("done", ask(server, "skip 600130"));
    int toServer = LocalSocket.open();
    assertEquals(0, LocalSocket.connect(toServer, awaitListener()));
    assertEquals(1, message.send(toServer, 1, proof));
    assertEquals(0, receive(message, toServer));
    List.of(proof, fromClient, toServer).forEach(Descriptors::close);
    assertEquals("the process that answered does not hold the peer's socket", reason(server));
  }

  @Test
  void damagedMemoryFailsTheConnectionAndNoMore() throws Exception {
    assumeTrue(LocalSocket.user() == 0, "Only root may open another process's mappings");
    connectAndMove();
    String mapping =
        Files.readAllLines(Path.of("/proc/" + client.pid() + "/maps")).stream()
            .filter(line -> line.contains("memfd:verbena"))
            .findAny()
            .orElseThrow()
            .split(" ", -1)[0];
    byte[] damage = new byte[8192];
    Arrays.fill(damage, (byte) 3);
    try (var memory =
        new RandomAccessFile("/proc/" + client.pid() + "/map_files/" + mapping, "rw")) {
      memory.write(damage);
    }
    assertEquals("The peer has damaged the connection's shared memory", ask(server, "rest"));
    assertEquals("done", ask(server, "close"));
  }

  @Test
  void twoUsersShareMemoryToo(@TempDir Path folder) throws Exception {
    assumeTrue(LocalSocket.user() == 0, "Only root can start a process as another user");
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    Path jar = Files.copy(Path.of(Jvms.JAR), folder.resolve("renamed.jar"));
    Path classes = Files.createDirectories(folder.resolve("dev/verbena/agent"));
    try (Stream<Path> files = Files.list(Path.of(Peer.class.getResource(".").toURI()))) {
      for (Path file : files.filter(each -> each.toString().contains("/P")).toList()) {
        Files.copy(file, classes.resolve(file.getFileName().toString()));
      }
    }
    server = jvms.start(List.of(AGENT), Peer.class);
    client =
        jvms.start(
            List.of(
                "setpriv",
                "--reuid=65534",
                "--regid=65534",
                "--clear-groups",
                Jvms.JAVA,
                "-javaagent:" + jar,
                Jvms.EAGER,
                "-cp",
                folder.toString(),
                Peer.class.getName(),
                server.inputReader().readLine()));
    assertTrue(client.inputReader().readLine().matches("\\d+"));
    move();
    assertTrue(Long.parseLong(ask(client, "fastBytes")) > 0);
  }

  private void connectAndMove() throws IOException {
    connect(List.of(AGENT), List.of(AGENT));
    move();
  }

  private String place() {
    List<String> ends =
        Stream.of(serverPort, clientPort).map("7f000001:"::concat).sorted().toList();
    return "verbena-agent/1/" + String.join("-", ends);
  }

  private long channelNumber() {
    return client.pid();
  }

  private String awaitListener() throws Exception {
    // The flags of a listening socket come before its name.
    while (Files.readAllLines(Path.of("/proc/net/unix")).stream()
        .noneMatch(line -> line.contains(" 00010000 ") && line.endsWith("@" + place()))) {
      Thread.sleep(5);
    }
    return place();
  }

  private static int receive(LocalMessage message, int channel) throws InterruptedException {
    int length;
    while ((length = message.receive(channel)) == -Errno.EAGAIN) {
      Thread.sleep(5);
    }
    return length;
  }
}
