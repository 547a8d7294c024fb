package dev.verbena.cli.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class BenchTest {
  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp", "roce"})
  void theStandardSetCoversEveryOperationAndChecksItsData(String device) throws Exception {
    List<String> lines =
        Verbena.succeed("bench --iterations 20 --json --device " + device).lines().toList();
    assertEquals(12, lines.size());
    for (String line : lines) {
      assertEquals("true", field(line, "verified"));
      assertEquals(device, field(line, "device"));
      assertEquals("20", field(line, "iterations"));
      assertEquals(
          number(line, "mops") * number(line, "size") / 1e3,
          number(line, "gb_per_s"),
          number(line, "gb_per_s") / 100);
    }
    List<String> latencies = lines.stream().filter(line -> line.contains("p50_us")).toList();
    assertEquals(
        List.of("send", "write", "read", "atomic"),
        latencies.stream().map(line -> field(line, "op")).toList());
    for (String line : latencies) {
      assertTrue(number(line, "p50_us") > 0, line);
      assertTrue(number(line, "p50_us") <= number(line, "p99_us"), line);
      assertTrue(number(line, "p99_us") <= number(line, "p999_us"), line);
    }
  }

  @Test
  void aReportSweepsEverySizeOntoOnePage(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("report.html");
    List<String> lines =
        Verbena.succeed("bench --iterations 2 --json --report " + file).lines().toList();
    assertEquals(
        LongStream.rangeClosed(0, 23).mapToObj(power -> Long.toString(1L << power)).toList(),
        lines.stream().map(line -> field(line, "size")).distinct().toList());
    assertEquals(6 * 24, lines.size());
    String page = Files.readString(file);
    assertEquals(3, Pattern.compile("<svg").matcher(page).results().count());
    assertEquals(9 * 24, Pattern.compile("<circle").matcher(page).results().count());
    assertFalse(
        Pattern.compile("NaN|Infinity|src=|href=|<script|url\\(").matcher(page).find(), page);
  }

  @Test
  void twoEndsStartedApartWorkTogether() throws Exception {
    try (Verbena server = Verbena.start("bench --listen 127.0.0.1:0")) {
      String table =
          Verbena.succeed(
              "bench write --size 4k --iterations 100 --connect 127.0.0.1:" + server.awaitPort());
      assertTrue(
          Pattern.compile("write bandwidth +4 KiB .* verified").matcher(table).find(), table);
      assertTrue(server.expect(0).err().contains("Served 1 test"), server::toString);
    }
  }

  @Test
  void anInterruptedServerPrintsItsTotals() throws Exception {
    try (Verbena server = Verbena.start("bench --listen 127.0.0.1:0")) {
      server.awaitPort();
      assertTrue(server.interrupt().expect(0).err().contains("Served 0 test"), server::toString);
    }
  }

  @Test
  void aClientFailsWhenItsServerIsKilled() throws Exception {
    try (Verbena server = Verbena.start("bench --listen 127.0.0.1:0");
        Verbena client =
            Verbena.start("bench --seconds 0.2 --connect 127.0.0.1:" + server.awaitPort())) {
      client.await("verified");
      server.process().destroyForcibly();
      assertTrue(client.expect(1).err().contains("127.0.0.1"), client::toString);
    }
  }

  @Test
  void itsOwnPeerDoesNotOutliveIt() throws Exception {
    try (Verbena client = Verbena.start("bench --seconds 0.2")) {
      client.await("verified");
      ProcessHandle peer = client.process().children().findAny().orElseThrow();
      client.process().destroyForcibly();
      assertFalse(peer.onExit().get(60, TimeUnit.SECONDS).isAlive());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      bench fly                          | 2 | fly
      bench --sweep --size 8             | 2 | its own --size
      bench --report no/such/file.html   | 2 | no/such
      bench --latency                    | 2 | need an operation
      bench read --size 1x               | 2 | is not a size
      bench atomic --size 16             | 2 | --size is 8
      bench read --device nosuch         | 2 | shm
      bench read --set colour=red        | 2 | colour
      bench read --size 2GiB             | 1 | smaller --size
      bench read --connect 127.0.0.1:9   | 1 | 127.0.0.1:9
      """)
  void aMistakeIsNamed(String line, int exitCode, String words) throws Exception {
    Verbena.refuse(line, exitCode, words);
  }

  private static double number(String json, String key) {
    return Double.parseDouble(field(json, key));
  }

  private static String field(String json, String key) {
    Matcher value = Pattern.compile('"' + key + "\": ?\"?([^\",}]+)").matcher(json);
    assertTrue(value.find(), key + " is not in " + json);
    return value.group(1);
  }
}
