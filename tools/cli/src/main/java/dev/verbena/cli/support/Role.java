package dev.verbena.cli.support;

import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that is either a server or a client, in the manner of netcat. */
public final class Role {
  @Option(names = "-s", description = "Be the server, on all addresses.")
  boolean server;

  @Option(names = "-S", paramLabel = "ADDR", description = "Be the server, on one address.")
  @Nullable String local;

  @Option(names = "-c", paramLabel = "HOST", description = "Be the client of this host.")
  @Nullable String host;

  @Option(
      names = "-p",
      paramLabel = "PORT",
      description = "The port. A server takes 0 for any that is free.")
  @Nullable Integer port;

  public boolean isServer() {
    UsageException.require(
        (server || local != null) == (host == null), "Give either -s or -c HOST");
    return host == null;
  }

  /** Returns where to listen or connect. */
  public InetSocketAddress address(int usualPort) {
    int chosen = Addresses.port(Objects.requireNonNullElse(port, usualPort));
    String name = isServer() ? local : host;
    return name == null ? new InetSocketAddress(chosen) : Addresses.resolve(name, chosen);
  }
}
