package dev.verbena.cli.dat;

import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.UsageException;
import dev.verbena.dat.BadLine;
import dev.verbena.dat.Registry;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that pick a registry, and the device that its entries open on. */
final class RegistryChoice {
  @Option(
      names = "--conf",
      paramLabel = "FILE",
      description = "The dat.conf. The default is DAT_OVERRIDE's, or else the system's.")
  @Nullable Path file;

  @Mixin DeviceChoice devices = new DeviceChoice();

  /** Reads it, and reports its bad lines. */
  Registry read() {
    Registry registry = file == null ? Registry.system() : Registry.read(file);
    for (BadLine line : registry.badLines()) {
      System.err.println(registry.file().orElseThrow() + ", " + line);
    }
    return onDevice(registry);
  }

  Registry onDevice(Registry registry) {
    UsageException.require(
        devices.name().isPresent() || devices.settings().isEmpty(), "--set needs --device here");
    Registry secured = devices.options().tls().map(registry::withTls).orElse(registry);
    return devices.name().map(name -> secured.onDevice(name, devices.settings())).orElse(secured);
  }
}
