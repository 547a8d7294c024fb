package dev.verbena.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How the scripts find a JDK. */
final class ScriptsTest {
  @TempDir Path home;

  @Test
  void anOldJavaHomeIsPassedOverForANewJdk() throws Exception {
    jdk(".jdks/new", "25.0.1");
    // Only what is under the made-up home counts, whatever this host has.
    assertEquals(home.resolve(".jdks/new") + "\n0", requireJdk(jdk("old", "17.0.15")));
  }

  @Test
  void withNoNewJdkItSaysHowToGetOne() throws Exception {
    String output = requireJdk(jdk("old", "1.8.0_402"));
    assertTrue(output.contains("needs a JDK 25") && output.contains("apt install"), output);
    assertTrue(output.endsWith("\n1"), output);
  }

  private Path jdk(String name, String version) throws Exception {
    Path jdk = home.resolve(name);
    Path javac = Files.createFile(Files.createDirectories(jdk.resolve("bin")).resolve("javac"));
    assertTrue(javac.toFile().setExecutable(true));
    Files.writeString(jdk.resolve("release"), "JAVA_VERSION=\"" + version + "\"\n");
    return jdk;
  }

  /** Returns the output and, on the last line, the exit code. */
  private String requireJdk(Path javaHome) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(
                "bash",
                "-c",
                """
        root=../..; source ../../scripts/common.sh
        eval "any_$(declare -f is_jdk)"
        is_jdk() { [[ $1 == "$HOME"/* ]] && any_is_jdk "$1"; }
        require_jdk; echo "$JAVA_HOME"
        """)
            .redirectErrorStream(true);
    builder.environment().put("HOME", home.toString());
    builder.environment().put("JAVA_HOME", javaHome.toString());
    Process bash = builder.start();
    return new String(bash.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
        + bash.waitFor();
  }
}
