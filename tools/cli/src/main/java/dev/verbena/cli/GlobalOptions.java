package dev.verbena.cli;

import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code verbena} command without its subcommands. */
@Command(
    name = "verbena",
    description = "RDMA for the JVM, with or without an RDMA card.",
    versionProvider = GlobalOptions.Version.class)
class GlobalOptions {
  // No short forms: the tools that some commands stand in for give -h and -V other meanings.
  @Option(
      names = "--help",
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  @Option(
      names = "--debug",
      scope = ScopeType.INHERIT,
      description = "Show a failure's stack trace.")
  boolean debug;

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"verbena " + Objects.requireNonNullElse(version, "(unpackaged)")};
    }
  }
}
