package dev.verbena.cli;

import dev.verbena.cli.agent.AgentCommand;
import dev.verbena.cli.agent.RunCommand;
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
import dev.verbena.cli.selftest.SelftestCommand;
import dev.verbena.cli.stat.StatCommand;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.UsageException;
import dev.verbena.cli.transport.RcatCommand;
import dev.verbena.cli.transport.ReadBenchCommand;
import dev.verbena.cli.transport.RmitmCommand;
import dev.verbena.cli.transport.RreplayCommand;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;

/** Runs a command, and turns the way it ended into words and an exit code. */
@Command(
    subcommands = {
      BenchCommand.class,
      RunCommand.class,
      AgentCommand.class,
      DevicesCommand.class,
      DoctorCommand.class,
      SelftestCommand.class,
      StatCommand.class,
      RpingCommand.class,
      MckeyCommand.class,
      UdaddyCommand.class,
      RcatCommand.class,
      RmitmCommand.class,
      RreplayCommand.class,
      ReadBenchCommand.class,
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
public final class Main extends GlobalOptions {
  private static final int FAILED = 1;
  private static final int WRONG_USAGE = 2;
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(5);

  private Main() {}

  /** Runs the command that the arguments name, and exits. */
  public static void main(String[] arguments) {
    CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    Thread command = Thread.currentThread();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(command, exitCode)));
    try {
      exitCode.complete(execute(arguments));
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

  private static int execute(String[] arguments) {
    return parserFor(arguments)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((wrong, _) -> explainUsage(wrong))
        .setExecutionExceptionHandler((failure, command, _) -> explain(failure, command))
        .execute(arguments);
  }

  /** Describing every subcommand takes most of a short run's time, so a named one stands alone. */
  private static CommandLine parserFor(String[] arguments) {
    for (Class<?> type : Main.class.getAnnotation(Command.class).subcommands()) {
      if (arguments.length > 0 && type.getAnnotation(Command.class).name().equals(arguments[0])) {
        return new CommandLine(new GlobalOptions()).addSubcommand(type);
      }
    }
    return new CommandLine(new Main());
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

  private static int explain(Exception failure, CommandLine command) {
    if (failure instanceof UsageException) {
      return explainUsage(new ParameterException(command, failure.getMessage()));
    }
    System.err.println(
        command.getCommandSpec().qualifiedName() + ": " + Failures.describe(failure));
    if (command.getCommandSpec().root().userObject() instanceof GlobalOptions options
        && options.debug) {
      failure.printStackTrace(System.err);
    }
    return FAILED;
  }
}
