package dev.verbena.cli.inspect;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.UsageException;
import java.net.InetAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that name a path to explain. */
final class PathOptions {
  @Option(
      names = "--to",
      paramLabel = "ADDR",
      description = "Explain the RoCE path to a host, a group or a GID instead.")
  @Nullable String to;

  @Option(
      names = "--from",
      paramLabel = "ADDR",
      description = "The path's local address. By default the routing table picks it.")
  @Nullable String from;

  @Option(
      names = "--service-level",
      paramLabel = "SL",
      description = "The path's service level, 0 to 15. The default is 0.")
  int serviceLevel;

  /** Returns the path, if one was named. */
  Optional<RocePath> path() {
    if (to == null) {
      UsageException.require(
          from == null && serviceLevel == 0, "--from and --service-level need --to");
      return Optional.empty();
    }
    UsageException.require(
        serviceLevel >= 0 && serviceLevel <= 15, "--service-level must be 0 to 15");
    InetAddress target = Addresses.resolve(to, 0).getAddress();
    UsageException.require(!target.isAnyLocalAddress(), "--to needs one host or one group");
    return Optional.of(new RocePath(target, from, serviceLevel));
  }
}
