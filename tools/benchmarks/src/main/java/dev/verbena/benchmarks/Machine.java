package dev.verbena.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Describes where the figures were taken. */
final class Machine {
  private Machine() {}

  static String describe() throws InterruptedException {
    return "Machine: %s, %d cores, %s %s, Java %s.%s%s%s"
        .formatted(
            processor(),
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("os.name"),
            System.getProperty("os.version"),
            Runtime.version(),
            version("UCX", "ucx_info", "-v"),
            version("libfabric", "fi_info", "--version"),
            version("iperf3", "iperf3", "--version"));
  }

  private static String processor() {
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      return lines
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse(System.getProperty("os.arch"));
    } catch (IOException _) {
      return System.getProperty("os.arch");
    }
  }

  private static String version(String name, String... command) throws InterruptedException {
    try (Child tool = new Child(List.of(command))) {
      Matcher number = Pattern.compile("\\d+(\\.\\d+)+").matcher(tool.finish());
      return number.find() ? " " + name + " " + number.group() + "." : "";
    } catch (IOException _) {
      // The table has already said which tools are missing.
      return "";
    }
  }
}
