package dev.verbena.cli.transport;

import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Role;
import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.UsageException;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Joins the standard streams to a {@link Pipe}. */
@Command(
    name = "rcat",
    sortOptions = false,
    description =
        "Pipe stdin and stdout to a peer, as mooshika's rcat does. The usual port is 1235.")
public final class RcatCommand implements Callable<Integer> {
  @Mixin Role role = new Role();
  @Mixin DeviceChoice devices = new DeviceChoice();

  @Option(names = "-d", description = "Do not read stdin.")
  boolean detached;

  @Option(
      names = "-q",
      paramLabel = "SECONDS",
      description =
          "Quit this long after the end of stdin, whether or not the peer has more to say.")
  int quitSeconds = -1;

  @Option(
      names = {"-b", "--block-size"},
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "The most bytes in a message; no more than the peer's. The default is 1 MiB.")
  long blockSize = PeerSetup.LARGEST;

  @Option(
      names = {"-v", "--verbose"},
      description = "Print the totals at the end.")
  boolean verbose;

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    UsageException.require(
        blockSize >= 2 && blockSize <= 256 << 20, "-b must be 2 bytes to 256 MiB");
    InetSocketAddress address = role.address(PeerSetup.PORT);
    try (Transport transport = PeerSetup.transport(devices)) {
      Pipe pipe =
          new Pipe(
              transport,
              (int) blockSize,
              role.isServer(),
              !detached && stdinIsTerminal(),
              quitSeconds < 0 ? null : Duration.ofSeconds(quitSeconds));
      try {
        Peer peer = PeerSetup.meet(transport, role.isServer(), address, pipe::prepare);
        pipe.run(
            peer,
            detached ? InputStream.nullInputStream() : new FileInputStream(FileDescriptor.in),
            new FileOutputStream(FileDescriptor.out));
        if (verbose) {
          System.err.println(pipe.totals());
        }
      } catch (InterruptedException _) {
        System.err.println(pipe.totals());
      }
    }
    return 0;
  }

  /** {@code System.console} needs stdout to be a terminal too, so the shell's test is asked. */
  private static boolean stdinIsTerminal() throws InterruptedException {
    try {
      return new ProcessBuilder("sh", "-c", "test -t 0")
              .redirectInput(ProcessBuilder.Redirect.INHERIT)
              .start()
              .waitFor()
          == 0;
    } catch (IOException _) {
      return false;
    }
  }
}
