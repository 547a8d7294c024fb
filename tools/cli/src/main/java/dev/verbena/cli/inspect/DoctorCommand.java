package dev.verbena.cli.inspect;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.RdmaException;
import java.net.InetAddress;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Tries each device, and says what is missing or misconfigured. */
@Command(name = "doctor", description = "Try each device, and say how to mend what does not work.")
public final class DoctorCommand implements Callable<Integer> {
  @Mixin PathOptions paths = new PathOptions();

  @Mixin DeviceChoice devices = new DeviceChoice();

  private int working;
  private int broken;

  @Override
  public Integer call() throws InterruptedException {
    Optional<RocePath> path = paths.path();
    System.out.printf(
        "Java %s on %s %s (%s), %d cores%n",
        Runtime.version(),
        System.getProperty("os.name"),
        System.getProperty("os.version"),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors());
    path.ifPresent(named -> System.out.println(named.text()));
    for (DeviceInfo device : devices.list()) {
      if (path.isPresent()) {
        examine(device, path.get());
      } else {
        examine(device);
      }
    }
    if (broken > 0 || working == 0) {
      throw new RdmaException(
          RdmaException.Reason.DEVICE_UNAVAILABLE,
          broken > 0
              ? broken + " device(s) failed the trial"
              : "No device that was tried can run here",
          "The report gives the remedy for each.");
    }
    return 0;
  }

  private void examine(DeviceInfo info) throws InterruptedException {
    if (info.failure().isPresent()) {
      // Most hosts have no card, and nothing is wrong with them.
      print("unavailable", info, info.failure().get());
      return;
    } else if (info.addresses().isEmpty()) {
      print("unavailable", info, Addresses.none(info));
      return;
    }
    try (Device device = devices.open(info)) {
      InetAddress address = Addresses.own(info);
      Trial.run(device, address);
      working++;
      print(
          "ok",
          info,
          "connected at "
              + address.getHostAddress()
              + "; a write, a read and a send arrived intact");
    } catch (RdmaException e) {
      broken++;
      print("FAILED", info, e);
    }
    info.warnings().forEach(warning -> print("warning", info, warning));
  }

  private void examine(DeviceInfo info, RocePath path) throws InterruptedException {
    InetAddress local = path.local();
    if (info.failure().isPresent()) {
      print("unavailable", info, info.failure().get());
      return;
    }
    try (Device device = devices.open(info)) {
      print("ok", info, path.tryOn(device, local));
      working++;
    } catch (RdmaException e) {
      // A device that has no datagrams, or is on another link, is not broken.
      boolean unsuited =
          e.reason() == RdmaException.Reason.UNSUPPORTED
              || e.reason() == RdmaException.Reason.ADDRESS_UNAVAILABLE;
      broken += unsuited ? 0 : 1;
      print(unsuited ? "unavailable" : "FAILED", info, e);
    }
  }

  private static void print(String verdict, DeviceInfo device, RdmaException finding) {
    print(verdict, device, finding.problem());
    System.out.printf("%-12s %s%n", "", finding.remedy());
  }

  private static void print(String verdict, DeviceInfo device, String finding) {
    System.out.printf("%-12s %s: %s.%n", verdict, device.name(), finding);
  }
}
