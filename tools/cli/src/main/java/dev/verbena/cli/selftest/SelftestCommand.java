package dev.verbena.cli.selftest;

import dev.verbena.cli.bench.ShortBench;
import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Ends;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Chooses the two ends, and runs the benchmark and then the conformance checks between them. */
@Command(
    name = "selftest",
    sortOptions = false,
    description = "Check a device on one host or two, and write a file to attach to a report.")
public final class SelftestCommand implements Callable<Integer> {
  @Option(
      names = "--address",
      paramLabel = "ADDR",
      description = "This host's address on the device.")
  @Nullable String address;

  @Option(
      names = "--peer",
      paramLabel = "ADDR",
      description = "The other end's address on its device. The default is the same as this end's.")
  @Nullable String peer;

  @Option(
      names = "--via",
      paramLabel = "COMMAND",
      description =
          "What starts the other end on its host, such as 'ssh node2'. The JDK and verbena must have the same paths there.")
  String via = "";

  @Option(
      names = "--peer-device",
      paramLabel = "DEVICE",
      description = "The other end's device, if it has another name.")
  @Nullable String peerDevice;

  @Option(
      names = "--only",
      paramLabel = "REGEX",
      description = "Run only the conformance checks in whose name this is found.")
  Pattern only = Pattern.compile("");

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "The file to write. The default is verbena-selftest-TIME.txt.")
  @Nullable Path reportFile;

  @Option(names = "--json", description = "Print one JSON object for each check.")
  boolean json;

  @Mixin DeviceChoice devices = new DeviceChoice();

  @Spec @Nullable CommandSpec spec;

  @Override
  public Integer call() throws IOException {
    devices.refuseTls("the other end has no certificate of its own");
    UsageException.require(via.isBlank() || peer != null, "--via needs --peer, the address there");
    var _ = devices.name();
    try (SelftestReport report = new SelftestReport(reportFile, json)) {
      CommandSpec command = Objects.requireNonNull(spec);
      report.describeHost(
          command.root().version()[0], command.commandLine().getParseResult().originalArgs());
      try {
        check(report);
      } catch (InterruptedException _) {
        report.stop("It was interrupted.");
      }
      return report.finish() ? 0 : 1;
    }
  }

  private void check(SelftestReport report) throws InterruptedException {
    String step = "open";
    Conformance conformance;
    try {
      InetAddress far = peer == null ? null : Addresses.resolve(peer, 0).getAddress();
      InetAddress near =
          far != null
              ? Addresses.localFor(far, address)
              : address != null ? Addresses.resolve(address, 0).getAddress() : devices.ownAddress();
      try (Device device = devices.open(near)) {
        report.describe(device, near);
        report.passed(step, "", null);
        Ends ends =
            new Ends(
                device.name(),
                near,
                // With no name given, the other end finds the card that has its address.
                peerDevice != null
                    ? peerDevice
                    : far == null ? device.name() : device.name().replaceFirst(":.*", ""),
                Objects.requireNonNullElse(far, near),
                devices.settings(),
                via.isBlank() ? List.of() : List.of(via.strip().split("\\s+")));
        conformance = Conformance.of(device, ends);
        step = "Bench";
        ShortBench.run(
            device, ends, (test, figure, result) -> report.passed("Bench." + test, figure, result));
      }
    } catch (RdmaException e) {
      report.failed(step, e);
      report.stop("The conformance checks need two ends that connect and pass data.");
      return;
    }
    conformance.run(only, report);
  }
}
