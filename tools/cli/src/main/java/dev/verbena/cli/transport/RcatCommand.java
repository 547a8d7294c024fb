package dev.verbena.cli.transport;

import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Role;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Joins the standard streams to a {@link Pipe}. */
@Command(
    name = "rcat",
    sortOptions = false,
    description =
        "Pipe stdin and stdout to a peer, as mooshika's rcat does. The usual port is 1235.")
public final class RcatCommand implements Callable<Integer> {
  @Mixin Role role = new Role();
  @Mixin DeviceChoice devices = new DeviceChoice();

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    InetSocketAddress address = role.address(Meeting.PORT);
    try (Transport transport = Meeting.transport(devices)) {
      Pipe pipe = new Pipe(transport, role.isServer());
      try {
        Peer peer = Meeting.meet(transport, role.isServer(), address, pipe::prepare);
        pipe.run(
            peer, new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out));
      } catch (InterruptedException _) {
        System.err.println(pipe.totals());
      }
    }
    return 0;
  }
}
