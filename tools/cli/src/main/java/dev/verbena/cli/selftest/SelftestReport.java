package dev.verbena.cli.selftest;

import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.Json;
import dev.verbena.core.Capability;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Prints each check as it ends, and keeps all of it in a file. Each line is flushed, so the file
 * shows how far a run got even if a driver crashes the process.
 */
final class SelftestReport implements AutoCloseable {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss").withZone(ZoneOffset.UTC);

  private final Path path;
  private final PrintWriter file;
  private final boolean json;
  private int passed;
  private int failed;
  private int skipped;
  private boolean stopped;

  SelftestReport(@Nullable Path named, boolean json) throws IOException {
    path =
        named != null ? named : Path.of("verbena-selftest-" + STAMP.format(Instant.now()) + ".txt");
    file = new PrintWriter(Files.newBufferedWriter(path), true);
    this.json = json;
  }

  void describeHost(String version, List<String> arguments) throws IOException {
    note(version + " " + String.join(" ", arguments));
    note("time: " + Instant.now());
    for (String name :
        List.of("java.vendor", "java.runtime.version", "os.name", "os.version", "os.arch")) {
      note(name + ": " + System.getProperty(name));
    }
    note("cores: " + Runtime.getRuntime().availableProcessors());
    Path limits = Path.of("/proc/self/limits");
    if (Files.isReadable(limits)) {
      Files.readAllLines(limits).stream()
          .filter(line -> line.matches("Max (locked memory|open files) .*"))
          .forEach(line -> note(line.strip().replaceAll(" +", " ")));
    }
    for (DeviceInfo device : Device.list()) {
      note("device " + device.name() + ": " + device.description());
      Stream.concat(device.failure().stream(), device.warnings().stream())
          .forEach(warning -> note("  " + warning.problem()));
    }
  }

  void describe(Device device, InetAddress address) {
    note("under test: " + device.name() + " at " + address.getHostAddress());
    note("capabilities: " + Stream.of(Capability.values()).filter(device::supports).toList());
    note(
        "limits: "
            + Stream.of(Limit.values()).map(limit -> limit + "=" + device.limit(limit)).toList());
  }

  /** Adds a line to the file alone. */
  void note(String line) {
    file.println(line);
  }

  synchronized void passed(String check, String figure, @Nullable Json result) {
    passed++;
    Json object = new Json().put("check", check).put("passed", true);
    print(
        ("ok      " + check + "  " + figure).strip(),
        result == null ? object : object.put("result", result));
  }

  synchronized void failed(String check, Throwable cause) {
    failed++;
    String problem = cause instanceof RdmaException ? Failures.describe(cause) : cause.toString();
    print(
        "FAILED  " + check + "\n" + problem.indent(8).stripTrailing(),
        new Json().put("check", check).put("passed", false).put("problem", problem));
    if (json) {
      System.err.println(check + ": " + problem);
    }
    cause.printStackTrace(file);
  }

  /** A skipped check has neither passed nor failed, so only the file has it. */
  synchronized void skipped(String check, String reason) {
    skipped++;
    note("skipped " + check + ": " + reason);
  }

  /** Says why checks were left undone, which makes the run a failure. */
  synchronized void stop(String why) {
    stopped = true;
    tell(why);
  }

  synchronized long checks() {
    return (long) passed + failed + skipped;
  }

  /** Prints the totals, and returns whether all went well. */
  synchronized boolean finish() throws IOException {
    tell("%d passed, %d failed, %d skipped.".formatted(passed, failed, skipped));
    if (file.checkError()) {
      throw new IOException("Cannot write " + path + ".\nMake room, or name another --report.");
    }
    System.err.println("Wrote " + path + ". Attach it to a report.");
    return failed == 0 && !stopped;
  }

  @Override
  public void close() {
    file.close();
  }

  private void print(String text, Json object) {
    note(text);
    System.out.println(json ? object.toString() : text);
  }

  private void tell(String line) {
    note(line);
    System.err.println(line);
  }
}
