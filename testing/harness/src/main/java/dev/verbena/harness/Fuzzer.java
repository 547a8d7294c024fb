package dev.verbena.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs Jazzer, guided by coverage, in a JVM of its own. */
public final class Fuzzer {
  private static final Pattern DONE = Pattern.compile("DONE +cov: (\\d+)");
  private static final int SHOWN_CHARS = 6000;

  private Fuzzer() {}

  /**
   * Fuzzes a class's {@code fuzzerTestOneInput}, and fails if that throws or hangs.
   *
   * @param leastEdges how many branches of the target's module the run must reach to mean anything
   * @param samples well-formed inputs to start from
   */
  public static void run(Class<?> target, int runs, int leastEdges, List<byte[]> samples)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory(Path.of("target"), "fuzz-").toAbsolutePath();
    Path corpus = Files.createDirectory(folder.resolve("corpus"));
    for (int i = 0; i < samples.size(); i++) {
      Files.write(corpus.resolve("sample-" + i), samples.get(i));
    }
    String module = target.getName().replaceFirst("^(\\w+\\.\\w+\\.\\w+)\\..*", "$1.**");
    Path log = folder.resolve("log");
    Process jazzer =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+EnableDynamicAgentLoading",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path"),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + target.getName(),
                "--instrumentation_includes=" + module,
                "--custom_hook_includes=" + module,
                "-seed=" + Seeds.first(),
                "-runs=" + Seeds.effort(runs),
                "-max_len=4096",
                "-timeout=20",
                "-use_value_profile=0",
                corpus.toString())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int status = jazzer.waitFor();
      String output = Files.readString(log, ISO_8859_1);
      Matcher done = DONE.matcher(output);
      if (status != 0 || !done.find() || Integer.parseInt(done.group(1)) < leastEdges) {
        throw new AssertionError(
            "Fuzzing failed or reached too little; see "
                + folder
                + "\n"
                + output.substring(Math.max(0, output.length() - SHOWN_CHARS)));
      }
    } finally {
      jazzer.destroyForcibly();
    }
  }
}
