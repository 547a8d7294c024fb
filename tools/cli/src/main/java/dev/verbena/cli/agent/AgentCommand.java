package dev.verbena.cli.agent;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** Prints where the agent's jar is. */
@Command(name = "agent", description = "Print the path of the agent's jar, for -javaagent.")
public final class AgentCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException {
    System.out.println(jar());
    return 0;
  }

  /** Returns the absolute path of the agent's jar, which is beside the command's own. */
  static Path jar() throws IOException {
    String location =
        AgentCommand.class.getProtectionDomain().getCodeSource().getLocation().toExternalForm();
    Path own = Path.of(URI.create(location));
    String version = AgentCommand.class.getPackage().getImplementationVersion();
    for (String name : List.of("verbena-agent.jar", "verbena-agent-" + version + ".jar")) {
      if (Files.isRegularFile(own.resolveSibling(name))) {
        return own.resolveSibling(name);
      }
    }
    throw new IOException(
        "The agent's jar is not beside "
            + own
            + ".\nUnpack the whole release again, or run ./verbena in the project's root.");
  }
}
