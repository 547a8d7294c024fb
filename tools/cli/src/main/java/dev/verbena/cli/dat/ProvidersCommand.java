package dev.verbena.cli.dat;

import dev.verbena.cli.support.Json;
import dev.verbena.dat.DatException;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.ProviderEntry;
import dev.verbena.dat.Registry;
import dev.verbena.dat.ThreadSafety;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists the registry's entries, and tries each. */
@Command(
    name = "providers",
    sortOptions = false,
    description = "List the registry's entries, and whether each opens here.")
final class ProvidersCommand implements Callable<Integer> {
  private static final String ROW = "%-24s %-5s %-14s %-18s %s%n";

  @Option(names = "--json", description = "Print one object a line.")
  boolean json;

  @Mixin RegistryChoice choice = new RegistryChoice();

  @Override
  public Integer call() {
    Registry registry = choice.read();
    if (!json) {
      System.out.println(
          registry
              .file()
              .map(file -> "From " + file + ":")
              .orElse("There is no dat.conf, so each device is an adapter:"));
      System.out.printf(ROW, "NAME", "API", "THREADS", "PARAMETERS", "HERE");
    }
    registry.entries().forEach(entry -> show(registry, entry));
    return registry.badLines().isEmpty() ? 0 : 1;
  }

  private void show(Registry registry, ProviderEntry entry) {
    Json object =
        new Json()
            .put("name", entry.name())
            .put("api_version", entry.version().major() + "." + entry.version().minor())
            .put("kernel", entry.version().kernel())
            .put("thread_safe", entry.threadSafety() == ThreadSafety.THREADSAFE)
            .put("default", entry.isDefault())
            .put("library", entry.library())
            .put("provider_version", entry.providerVersion())
            .put("ia_params", entry.iaParams())
            .put("platform_params", entry.platformParams());
    String verdict;
    try (InterfaceAdapter adapter = registry.open(entry)) {
      object.put("opens", true).put("device", adapter.attributes().device());
      verdict = "opens on " + adapter.attributes().device();
    } catch (DatException e) {
      object.put("opens", false).put("reason", e.problem()).put("remedy", e.remedy());
      verdict = "no: " + e.problem();
    }
    if (json) {
      System.out.println(object);
    } else {
      System.out.printf(
          ROW,
          entry.name(),
          entry.version(),
          entry.threadSafety().name().toLowerCase(Locale.ROOT),
          '"' + entry.iaParams() + '"',
          verdict);
    }
  }
}
