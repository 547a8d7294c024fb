package dev.verbena.cli;

import dev.verbena.cli.bench.BenchCommand;
import dev.verbena.cli.dat.DatCommand;
import dev.verbena.cli.dat.DtestCommand;
import dev.verbena.cli.dat.DtestxCommand;
import dev.verbena.cli.datagram.MckeyCommand;
import dev.verbena.cli.datagram.UdaddyCommand;
import dev.verbena.cli.inspect.DevicesCommand;
import dev.verbena.cli.inspect.DoctorCommand;
import dev.verbena.cli.rds.InfoCommand;
import dev.verbena.cli.rds.PingCommand;
import dev.verbena.cli.rds.SampleCommand;
import dev.verbena.cli.rds.StressCommand;
import dev.verbena.cli.rping.RpingCommand;
import dev.verbena.cli.sdp.EchoCommand;
import dev.verbena.cli.sdp.SdptestCommand;
import dev.verbena.cli.stat.StatCommand;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.UsageException;
import dev.verbena.cli.transport.RcatCommand;
import dev.verbena.cli.transport.RmitmCommand;
import dev.verbena.cli.transport.RreplayCommand;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** Runs a command, and turns the way it ended into words and an exit code. */
@Command(
    name = "verbena",
    description = "RDMA for the JVM, with or without an RDMA card.",
    versionProvider = Main.Version.class,
    subcommands = {
      BenchCommand.class,
      DevicesCommand.class,
      DoctorCommand.class,
      StatCommand.class,
      RpingCommand.class,
      MckeyCommand.class,
      UdaddyCommand.class,
      RcatCommand.class,
      RmitmCommand.class,
      RreplayCommand.class,
      EchoCommand.class,
      SdptestCommand.class,
      SampleCommand.class,
      PingCommand.class,
      StressCommand.class,
      InfoCommand.class,
      DatCommand.class,
      DtestCommand.class,
      DtestxCommand.class
    })
public final class Main {
  private static final int FAILED = 1;
  private static final int WRONG_USAGE = 2;
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(5);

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

  private Main() {}

  /** Runs the command that the arguments name, and exits. */
  public static void main(String[] arguments) {
    CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    Thread command = Thread.currentThread();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(command, exitCode)));
    try {
      exitCode.complete(new Main().execute(arguments));
    } finally {
      exitCode.complete(FAILED);
    }
    System.exit(exitCode.join());
  }

  /** On Ctrl-C, lets the command print its totals and choose the exit code. */
  private static void stop(Thread command, CompletableFuture<Integer> exitCode) {
    if (!exitCode.isDone()) {
      command.interrupt();
      Runtime.getRuntime()
          .halt(
              exitCode
                  .completeOnTimeout(FAILED, TIME_TO_STOP.toSeconds(), TimeUnit.SECONDS)
                  .join());
    }
  }

  private int execute(String[] arguments) {
    return new CommandLine(this)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((wrong, _) -> explainUsage(wrong))
        .setExecutionExceptionHandler((failure, command, _) -> explain(failure, command))
        .execute(arguments);
  }

  private static int explainUsage(ParameterException wrong) {
    CommandLine command = wrong.getCommandLine();
    String name = command.getCommandSpec().qualifiedName();
    System.err.println(name + ": " + wrong.getMessage());
    if (command.getSubcommands().isEmpty()) {
      System.err.println("See '" + name + " --help'.");
    } else {
      command.usage(System.err);
    }
    return WRONG_USAGE;
  }

  private int explain(Exception failure, CommandLine command) {
    if (failure instanceof UsageException) {
      return explainUsage(new ParameterException(command, failure.getMessage()));
    }
    System.err.println(
        command.getCommandSpec().qualifiedName() + ": " + Failures.describe(failure));
    if (debug) {
      failure.printStackTrace(System.err);
    }
    return FAILED;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"verbena " + Objects.requireNonNullElse(version, "(unpackaged)")};
    }
  }
}
