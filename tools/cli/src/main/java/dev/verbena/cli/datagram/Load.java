package dev.verbena.cli.datagram;

import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.DatagramOptions;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that mckey and udaddy have in common. */
final class Load {
  private static final int MOST_ENDPOINTS = 256;
  private static final int LARGEST_MTU = 4096;

  @Option(names = "-c", paramLabel = "N", description = "Endpoints at each end. The default is 1.")
  int endpoints = 1;

  @Option(
      names = "-C",
      paramLabel = "COUNT",
      description = "Messages for each endpoint. The default is 10.")
  int count = 10;

  @Option(
      names = "-S",
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "Bytes in a message, up to the MTU. The default is 100.")
  long size = 100;

  @Option(
      names = {"-t", "--traffic-class"},
      paramLabel = "CLASS",
      description = "The IP traffic class, such as 0xb8. The default is 0.")
  String trafficClass = "0";

  @Option(names = "--ttl", paramLabel = "HOPS", description = "The TTL. The default is 64.")
  int hopLimit = DatagramOptions.defaults().hopLimit();

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long a silence may last. The default is 60 for mckey and 10 for udaddy.")
  @Nullable Double timeoutSeconds;

  @Option(
      names = {"-p", "-P"},
      paramLabel = "SPACE",
      description = "The port space, which can only be udp, also written 0x111.")
  String portSpace = "udp";

  /** Checks the flags, and returns the options that they ask for. */
  DatagramOptions options() {
    UsageException.require(
        endpoints >= 1 && endpoints <= MOST_ENDPOINTS, "-c must be 1 to " + MOST_ENDPOINTS);
    UsageException.require(count >= 0, "-C must not be negative");
    UsageException.require(
        size <= LARGEST_MTU, "-S must be at most " + LARGEST_MTU + ": a datagram is one packet");
    UsageException.require(hopLimit >= 1 && hopLimit <= 255, "--ttl must be 1 to 255");
    UsageException.require(
        timeoutSeconds == null || timeoutSeconds >= 0.001, "--timeout must be at least 0.001");
    UsageException.require(
        Set.of("udp", "0x111", "0x0111", "273").contains(portSpace),
        "The only port space is udp (0x111), not " + portSpace);
    try {
      return DatagramOptions.defaults()
          .hopLimit(hopLimit)
          .trafficClass(Integer.decode(trafficClass));
    } catch (IllegalArgumentException _) {
      throw new UsageException("-t must be 0 to 255, not " + trafficClass);
    }
  }

  Duration timeout(Duration usual) {
    return timeoutSeconds == null ? usual : Duration.ofMillis((long) (timeoutSeconds * 1000));
  }

  long total() {
    return (long) endpoints * count;
  }
}
