package dev.verbena.cli.agent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands {@code agent} and {@code run}, installed in a folder with an awkward name. */
final class RunTest {
  private static final String JAVA = System.getProperty("java.home") + "/bin/java";

  @TempDir static Path temporary;
  private static Path lib;

  /** An agent and a program that say what they were given. */
  public static final class Witness {
    private Witness() {}

    public static void premain(String rules) {
      System.out.println(rules);
    }

    public static void main(String[] arguments) {
      System.out.println(System.getProperty("kept"));
    }
  }

  @BeforeAll
  static void install() throws IOException {
    lib = Files.createDirectory(temporary.toRealPath().resolve("it's a \"lib\""));
    Path manifest =
        Files.writeString(
            lib.resolve("manifest"), "Premain-Class: " + Witness.class.getName() + "\n");
    jar("-0cf", lib + "/verbena-cli.jar", "-C", "target/classes", "dev");
    jar(
        "-0cfm",
        lib + "/verbena-agent.jar",
        manifest.toString(),
        "-C",
        "target/test-classes",
        "dev");
  }

  @Test
  void agentPrintsThePathAlone() throws Exception {
    try (Verbena agent = start(Map.of(), "agent")) {
      assertEquals(lib + "/verbena-agent.jar\n", agent.expect(0).out());
    }
  }

  @Test
  void aJvmGetsTheAgentItsRulesAndTheOptionsThatWereThere() throws Exception {
    String rules = Files.createFile(lib.resolve("my rules")).toString();
    Map<String, String> environment = Map.of("JAVA_TOOL_OPTIONS", "-Dkept='a b'");
    try (Verbena run =
        start(environment, "run", "--rules", rules, "--", JAVA, Witness.class.getName())) {
      assertEquals(rules + "\na b\n", run.expect(0).out());
    }
  }

  @Test
  void theCommandGetsItsArgumentsAndItsSignalsAndGivesTheStatus() throws Exception {
    String script =
        """
        trap 'exit 42' USR1
        printf '[%s]' "$@"; ls -l /proc/$$/fd | grep -c '[.]jar'
        echo "pid $$."; while :; do sleep 0.05; done
        """;
    try (Verbena run =
        start(Map.of(), "run", "sh", "-c", script, "sh", "--help", "", "--", "a b")) {
      assertEquals(run.process().pid(), Long.parseLong(run.await("pid (\\d+)[.]").group(1)));
      new ProcessBuilder("sh", "-c", "kill -USR1 " + run.process().pid()).start().waitFor();
      assertTrue(run.expect(42).out().startsWith("[--help][][--][a b]0\n"), run::toString);
    }
  }

  @Test
  void iwarpKeepsItsStreamWholeUnderTheAgent() throws Exception {
    String line = "bench send --device iwarp --size 256k --iterations 8000 --json";
    try (Verbena bench = Verbena.start(line, Verbena.underTheAgent())) {
      assertTrue(bench.expect(0).out().contains("\"verified\":true"), bench::toString);
    }
  }

  @Test
  void aMissingCommandOrRulesFileIsNamed() throws Exception {
    try (Verbena command = start(Map.of(), "run", "--", "no-such-command");
        Verbena rules = start(Map.of(), "run", "--rules", "no-such-file", "--", "true")) {
      assertTrue(command.expect(1).err().contains("run 'no-such-command'"), command::toString);
      assertTrue(rules.expect(1).err().contains("folder: no-such-file"), rules::toString);
    }
  }

  private static Verbena start(Map<String, String> environment, String... arguments)
      throws IOException {
    return Verbena.start(
        "",
        builder -> {
          List<String> command = builder.command();
          int path = command.indexOf("-cp") + 1;
          command.set(path, lib + "/verbena-cli.jar" + File.pathSeparator + command.get(path));
          command.addAll(List.of(arguments));
          builder.environment().putAll(environment);
        });
  }

  private static void jar(String... arguments) {
    assertEquals(
        0, ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments));
  }
}
