package dev.verbena.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each program in a JVM of its own, as a user would. */
final class ProgramsTest {
  private static final Path SOURCES = Path.of("src/main/java/dev/verbena/examples");
  private static final Map<String, List<String>> OUTPUTS =
      Map.ofEntries(
          Map.entry("Bursts", List.of("16 messages add up to 136")),
          Map.entry("Cookie", List.of("Read by cookie")),
          Map.entry("Multicast", List.of("ACME 41.50")),
          Map.entry("Read", List.of("Hello from the server's memory")),
          Map.entry("PingPong", List.of("1 squared is 1", "2 squared is 4", "3 squared is 9")),
          Map.entry(
              "AtomicCounter",
              List.of("1000 different tickets were drawn", "The counter is at 1000")),
          Map.entry(
              "EventLoop",
              List.of("Hello from the east", "Hello from the north", "Hello from the south")),
          Map.entry("dat.Greeting", List.of("CONNECTION_ESTABLISHED", "Hello from 1.2")),
          Map.entry("sdp.Shout", List.of("no TCP here")),
          Map.entry("transport.RequestReply", List.of("Hello from near", "Hello from far")),
          Map.entry("transport.Managed", List.of("10 bytes came back", "10000000 bytes came back")),
          Map.entry("transport.FileServer", List.of("Read, not sent")),
          Map.entry(
              "transport.KeyValueStore",
              List.of("Peru=Lima", "France=Paris", "Atlantis is not there")));

  @TempDir Path directory;

  static Stream<String> programs() throws IOException {
    try (Stream<Path> files = Files.walk(SOURCES)) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.endsWith("package-info.java"))
          .map(file -> SOURCES.relativize(file).toString().replace(".java", "").replace('/', '.'))
          .sorted()
          .toList()
          .stream();
    }
  }

  @ParameterizedTest
  @MethodSource("programs")
  void aProgramWorksOnTheDefaultDevice(String program) throws Exception {
    assertEquals(OUTPUTS.get(program), run(program));
  }

  @ParameterizedTest
  @MethodSource("programs")
  void aProgramWorksOnTheOtherSoftwareDevices(String program) throws Exception {
    assertEquals(OUTPUTS.get(program), run(program, "iwarp"));
    assertEquals(OUTPUTS.get(program), run(program, "roce"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"RequestReply", "FileServer", "KeyValueStore", "Managed"})
  void aTransportExampleIsUnderSixtyLines(String name) throws IOException {
    assertTrue(Files.readAllLines(SOURCES.resolve("transport/" + name + ".java")).size() < 60);
  }

  @Test
  void aWholeReadFitsInFortyLines() throws IOException {
    int lines = Files.readAllLines(SOURCES.resolve("Read.java")).size();
    assertTrue(lines <= 40, "Read.java has " + lines + " lines");
  }

  @ParameterizedTest
  @CsvSource({
    "transport.md, transport.FileServer",
    "sdp.md, sdp.Shout",
    "rds.md, Cookie",
    "dat.md, dat.Greeting",
    "datagrams.md, Multicast",
    "verbs.md, Read"
  })
  void aPagesFirstProgramRunsAsItIsPrinted(String page, String program) throws Exception {
    String block = Files.readString(Path.of("../../docs", page)).split("```(java)?\n", -1)[1];
    Path source = Files.writeString(directory.resolve("Pasted.java"), block);
    assertEquals(OUTPUTS.get(program), launch(source.toString()));
  }

  private List<String> run(String program, String... arguments) throws Exception {
    return launch("dev.verbena.examples." + program, arguments);
  }

  private List<String> launch(String program, String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                program));
    command.addAll(List.of(arguments));
    Path output = directory.resolve("output");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(output.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      assertTrue(process.waitFor(60, TimeUnit.SECONDS), program + " did not end");
      assertEquals(0, process.exitValue());
      return Files.readAllLines(output);
    } finally {
      process.destroyForcibly();
    }
  }
}
