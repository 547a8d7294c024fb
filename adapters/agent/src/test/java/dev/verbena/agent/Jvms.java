package dev.verbena.agent;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Starts programs in JVMs of their own, and ends them after each test. */
final class Jvms implements AfterEachCallback {
  static final String JAR = System.getProperty("verbena.agent.jar");
  static final String AGENT = "-javaagent:" + JAR;
  static final String EAGER = "-Dverbena.agent.eager=true";
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private final List<Process> started = new ArrayList<>();

  Process start(List<String> flags, Class<?> main, Object... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(JAVA, "-cp", classPath()));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m", "-esa"));
    command.add(EAGER);
    command.addAll(flags);
    command.add(main.getName());
    for (Object argument : arguments) {
      command.add(argument.toString());
    }
    return start(command);
  }

  Process start(List<String> command) throws IOException {
    started.add(new ProcessBuilder(command).redirectErrorStream(true).start());
    return started.getLast();
  }

  /** Returns all that a program prints, once it has ended well. */
  String run(List<String> flags, Class<?> main, Object... arguments) throws Exception {
    Process program = start(flags, main, arguments);
    String output = output(program);
    assertEquals(0, program.waitFor(), output);
    return output;
  }

  static String output(Process program) throws IOException {
    return program.inputReader().readAllAsString().strip();
  }

  static void tell(Process program, String line) throws IOException {
    program.outputWriter().write(line + "\n");
    program.outputWriter().flush();
  }

  /** The agent's classes must come from its jar. */
  private static String classPath() {
    String own = Path.of(JAR).resolveSibling("classes").toString();
    return Stream.of(System.getProperty("java.class.path").split(":", -1))
        .filter(entry -> !entry.startsWith(own) && !entry.equals(JAR))
        .collect(Collectors.joining(":"));
  }

  @Override
  public void afterEach(ExtensionContext context) {
    started.forEach(Process::destroyForcibly);
  }
}
