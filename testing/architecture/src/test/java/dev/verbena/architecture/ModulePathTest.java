package dev.verbena.architecture;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.spi.DeviceProvider;
import java.io.File;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The other tests run on the class path, where a wrong {@code module-info.java} goes unseen. */
final class ModulePathTest {
  private static final List<Path> ENTRIES =
      Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
          .map(Path::of)
          .filter(
              entry ->
                  entry.toString().endsWith(".jar")
                      || Files.exists(entry.resolve("module-info.class")))
          .toList();

  @Test
  void everyModuleResolvesAndADeviceWorks(@TempDir Path directory) throws Exception {
    Path output = directory.resolve("output");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--module-path",
                ENTRIES.stream()
                    .map(Path::toString)
                    .collect(Collectors.joining(File.pathSeparator)),
                "--add-modules",
                ourModules()
                    .map(module -> module.descriptor().name())
                    .collect(Collectors.joining(",")),
                "--enable-native-access=dev.verbena.linux",
                "--illegal-native-access=deny",
                "--module",
                "dev.verbena.examples/dev.verbena.examples.Read",
                "shm")
            .redirectOutput(output.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      assertTrue(process.waitFor(60, TimeUnit.SECONDS), "The example did not end");
      assertEquals("Hello from the server's memory", Files.readString(output).strip());
      assertEquals(0, process.exitValue());
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void onlyTheApiAndTheTestKitAreExportedToAll() {
    assertEquals(
        Set.of(
            "dev.verbena.core",
            "dev.verbena.testkit",
            "dev.verbena.testkit.conformance",
            "dev.verbena.transport",
            "dev.verbena.sdp",
            "dev.verbena.netty",
            "dev.verbena.micrometer",
            "dev.verbena.rds",
            "dev.verbena.dat",
            "dev.verbena.dat.v12",
            "dev.verbena.dat.v20"),
        ourModules()
            .flatMap(module -> module.descriptor().exports().stream())
            .filter(export -> !export.isQualified())
            .map(ModuleDescriptor.Exports::source)
            .collect(Collectors.toSet()));
  }

  @Test
  void bothPathsFindTheSameDevices() {
    Set<String> declared =
        ourModules()
            .flatMap(module -> module.descriptor().provides().stream())
            .flatMap(provides -> provides.providers().stream())
            .collect(Collectors.toSet());
    assertFalse(declared.isEmpty());
    assertEquals(
        declared,
        ServiceLoader.load(DeviceProvider.class).stream()
            .map(provider -> provider.type().getName())
            .collect(Collectors.toSet()));
  }

  static Stream<ModuleReference> ourModules() {
    return ModuleFinder.of(ENTRIES.toArray(Path[]::new)).findAll().stream()
        .filter(module -> module.descriptor().name().startsWith("dev.verbena."));
  }
}
