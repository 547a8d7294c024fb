package dev.verbena.cli.agent;

import dev.verbena.cli.support.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Stack;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Becomes another command, in an environment that gives each JVM the agent. */
@Command(
    name = "run",
    description = "Run a command so that every JVM it starts has the agent.",
    showEndOfOptionsDelimiterInUsageHelp = true)
public final class RunCommand implements Callable<Integer> {
  private static final String VARIABLE = "JAVA_TOOL_OPTIONS";

  @Option(names = "--rules", paramLabel = "FILE", description = "The agent's rules file.")
  private @Nullable Path rules;

  @Parameters(
      arity = "1..*",
      paramLabel = "COMMAND",
      description = "A command and its arguments.",
      parameterConsumer = AllThatFollows.class)
  private List<String> command = List.of();

  /** Flags after the command's name are the command's, with or without "--". */
  static final class AllThatFollows implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> arguments, ArgSpec target, CommandSpec spec) {
      target.setValue(List.copyOf(arguments).reversed());
      arguments.clear();
    }
  }

  @Override
  public Integer call() throws IOException {
    String options = Objects.requireNonNullElse(System.getenv(VARIABLE), "");
    if (options.matches("(?s).*-javaagent:[^=]*verbena-agent[^/]*\\.jar.*")) {
      UsageException.require(
          rules == null, VARIABLE + " already names the agent. Unset it, or leave out --rules.");
    } else {
      options = (options + " " + quote(agentOption())).strip();
    }
    throw Exec.replaceProcess(command, VARIABLE, options);
  }

  private String agentOption() throws IOException {
    String jar = AgentCommand.jar().toString();
    if (jar.contains("=")) {
      throw new IOException(
          "A JVM cannot load an agent whose path has '=' in it: "
              + jar
              + "\nMove verbena to another folder.");
    }
    if (rules == null) {
      return "-javaagent:" + jar;
    }
    // A wrong name fails here, and not in each JVM that the command starts.
    Files.newInputStream(rules).close();
    return "-javaagent:" + jar + "=" + rules.toAbsolutePath();
  }

  /** The JVM splits the variable at white space outside quotes, and has no escape character. */
  private static String quote(String option) {
    return option.matches("[^\\s'\"]*") ? option : '"' + option.replace("\"", "\"'\"'\"") + '"';
  }
}
