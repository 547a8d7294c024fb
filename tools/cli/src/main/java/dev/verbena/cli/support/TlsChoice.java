package dev.verbena.cli.support;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Tls;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that turn TLS on. */
final class TlsChoice {
  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "This end's certificate, in PEM. Any --tls option means iwarp over TLS 1.3.")
  @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in PEM.")
  @Nullable Path key;

  @Option(
      names = "--tls-ca",
      paramLabel = "FILE",
      description = "The certificates to trust, in PEM. A server then requires one of each client.")
  @Nullable Path authorities;

  @Option(
      names = "--tls-name",
      paramLabel = "NAME",
      description = "The name that the server's certificate must have, if not the host's.")
  @Nullable String serverName;

  private @Nullable Tls loaded;

  boolean isGiven() {
    return certificate != null || key != null || authorities != null || serverName != null;
  }

  DeviceOptions applyTo(DeviceOptions options) {
    if (!isGiven()) {
      return options;
    } else if (loaded == null) {
      UsageException.require(key == null || certificate != null, "--tls-key needs --tls-cert");
      try {
        Tls tls = Tls.fromPem(certificate, key, authorities);
        loaded = serverName == null ? tls : tls.serverName(serverName);
      } catch (IllegalArgumentException wrongFile) {
        throw new UsageException(String.valueOf(wrongFile.getMessage()));
      }
    }
    return options.tls(loaded);
  }
}
