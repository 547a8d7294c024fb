package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import dev.verbena.linux.Errno;
import dev.verbena.runtime.EventLoop;
import dev.verbena.soft.SoftDevice;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who can connect, what a process needs of the machine, and what it leaves there. */
final class IsolationTest {
  private static final Duration WAIT = Duration.ofSeconds(60);
  private static final List<String> AS_NOBODY =
      List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups");

  @TempDir Path folder;
  @AutoClose private final Device device = Device.open("shm");
  private final Listener listener =
      device.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  private Process guest;

  @AfterEach
  void stopGuest() {
    if (guest != null) {
      guest.destroyForcibly();
    }
  }

  @Test
  void anotherUserIsToldWhyItCannotConnect() throws Exception {
    start(AS_NOBODY, "offer");
    String output = output();
    assertTrue(output.startsWith("PERMISSION_DENIED") && output.contains("same user"), output);
    assertTrue(listener.poll().isEmpty());
  }

  @Test
  void theListenerDropsAnotherUserWhateverItsClientDoes() throws Exception {
    start(AS_NOBODY, "skip-own-check");
    assertEquals("dropped", output());
    assertTrue(listener.poll().isEmpty());
  }

  @Test
  void aTinyDevShmAndNoLockedMemoryDoNotMatter() throws Exception {
    String script = "mount -t tmpfs -o size=4k tmpfs /dev/shm && ulimit -l 0 && exec \"$@\"";
    start(List.of("unshare", "--mount", "sh", "-c", script, "sh"), "offer");
    readAll(listener.accept(ConnectionOptions.defaults().timeout(WAIT)));
  }

  @Test
  void aKilledPeerShowsWithinASecondAndItsMemoryIsLetGo() throws Exception {
    start(List.of(), "offer");
    long before = mappedFiles();
    Connection connection = listener.accept(ConnectionOptions.defaults().timeout(WAIT));
    readAll(connection);
    assertEquals(before + 3, mappedFiles(), "two send areas and the peer's region");
    assertTrue(connection.receiveWork(7).post());

    guest.destroyForcibly().waitFor();

    assertTrue(connection.awaitDisconnect(Duration.ofSeconds(1)));
    assertEquals(RdmaException.Reason.PEER_LOST, connection.failure().orElseThrow().reason());
    assertEquals(
        1, connection.completions().poll(done -> assertEquals(Status.FLUSHED, done.status())));
    assertEquals(before, mappedFiles());
  }

  private static void readAll(Connection connection) throws InterruptedException {
    try (Region copy = connection.domain().allocate(Guest.SIZE)) {
      assertTrue(
          connection.work(1).data(copy).read(RemoteRegion.from(connection.privateData()), 0));
      assertEquals(1, connection.completions().await(WAIT, Completion::check));
      assertEquals(Guest.MARK, copy.memory().get(JAVA_BYTE, Guest.SIZE - 1));
    }
  }

  static long mappedFiles() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("memfd:verbena"))
        .count();
  }

  private void start(List<String> wrapper, String mode) throws Exception {
    assumeTrue(works(wrapper), () -> "needs root and util-linux, to run " + wrapper);
    List<String> command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED", "-XX:-UsePerfData", "-cp", readableClassPath()));
    command.addAll(List.of(Guest.class.getName(), mode, "" + listener.address().getPort()));
    guest =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("output").toFile())
            .start();
  }

  private String output() throws Exception {
    assertTrue(guest.waitFor(WAIT));
    return Files.readString(folder.resolve("output")).strip();
  }

  private static boolean works(List<String> wrapper) throws InterruptedException {
    try {
      Process probe =
          new ProcessBuilder(Stream.concat(wrapper.stream(), Stream.of("true")).toList()).start();
      return probe.waitFor(WAIT) && probe.exitValue() == 0;
    } catch (IOException missing) {
      return false;
    }
  }

  /** Copies the classes to where another user can read them. */
  private String readableClassPath() throws Exception {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    List<String> entries = new ArrayList<>();
    for (Class<?> type :
        List.of(
            EventLoop.class,
            Device.class,
            Errno.class,
            SoftDevice.class,
            SendArea.class,
            Guest.class)) {
      Path source = Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
      Path target = folder.resolve(type.getSimpleName());
      try (Stream<Path> files = Files.walk(source)) {
        for (Path file : files.toList()) {
          Path copy = Files.copy(file, target.resolve(source.relativize(file).toString()));
          Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
      }
      entries.add(target.toString());
    }
    return String.join(File.pathSeparator, entries);
  }
}
