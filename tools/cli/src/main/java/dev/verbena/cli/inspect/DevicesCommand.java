package dev.verbena.cli.inspect;

import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Json;
import dev.verbena.core.Capability;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists the devices, with what each can do or why it cannot open. */
@Command(name = "devices", description = "List the devices, and what each can do.")
public final class DevicesCommand implements Callable<Integer> {
  @Option(names = "--json", description = "Print one JSON object for each device.")
  boolean json;

  @Mixin PathOptions paths = new PathOptions();

  @Mixin DeviceChoice devices = new DeviceChoice();

  private record Details(
      DeviceInfo info,
      List<String> capabilities,
      Map<String, Long> limits,
      Optional<RdmaException> failure) {
    List<String> addresses() {
      return info.addresses().stream().map(InetAddress::getHostAddress).toList();
    }
  }

  @Override
  public Integer call() {
    Optional<RocePath> path = paths.path();
    if (path.isPresent()) {
      System.out.println(json ? path.get().json().toString() : path.get().text());
      return 0;
    }
    for (DeviceInfo info : devices.list()) {
      Details details = examine(info);
      System.out.println(json ? object(details).toString() : text(details));
    }
    return 0;
  }

  private Details examine(DeviceInfo info) {
    if (info.failure().isPresent()) {
      return new Details(info, List.of(), Map.of(), info.failure());
    }
    try (Device device = devices.open(info)) {
      Map<String, Long> limits = new LinkedHashMap<>();
      for (Limit limit : Limit.values()) {
        limits.put(key(limit), device.limit(limit));
      }
      List<String> capabilities =
          Stream.of(Capability.values()).filter(device::supports).map(DevicesCommand::key).toList();
      return new Details(info, capabilities, limits, Optional.empty());
    } catch (RdmaException e) {
      return new Details(info, List.of(), Map.of(), Optional.of(e));
    }
  }

  private static Json object(Details details) {
    Json limits = new Json();
    details.limits().forEach(limits::put);
    Json object =
        new Json()
            .put("name", details.info().name())
            .put("description", details.info().description())
            .put("available", details.failure().isEmpty())
            .put("addresses", details.addresses())
            .put("capabilities", details.capabilities())
            .put("limits", limits)
            .put(
                "warnings",
                details.info().warnings().stream()
                    .map(warning -> explain(new Json(), warning))
                    .toList());
    return details.failure().map(failure -> explain(object, failure)).orElse(object);
  }

  private static Json explain(Json object, RdmaException failure) {
    return object.put("problem", failure.problem()).put("remedy", failure.remedy());
  }

  private static String text(Details details) {
    String heading = details.info().name() + ": " + details.info().description();
    return details
        .failure()
        .map(
            failure ->
                "%s%n  unavailable  %s.%n  remedy       %s"
                    .formatted(heading, failure.problem(), failure.remedy()))
        .orElseGet(
            () ->
                "%s%n  addresses    %s%n  can do       %s"
                    .formatted(
                        heading,
                        String.join(", ", details.addresses()),
                        String.join(", ", details.capabilities()).replace('_', ' ')));
  }

  private static String key(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
