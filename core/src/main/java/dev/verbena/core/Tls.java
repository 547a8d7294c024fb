package dev.verbena.core;

import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How a device runs its connections over TLS 1.3; see {@link DeviceOptions#tls(Tls)}. A client
 * always checks that the server's certificate has the server's name. Immutable: each setter returns
 * a changed copy.
 */
public final class Tls {
  private final SSLContext context;
  private final boolean canListen;
  private final boolean requiresClientCertificate;
  private final @Nullable String serverName;

  private Tls(
      SSLContext context,
      boolean canListen,
      boolean requiresClientCertificate,
      @Nullable String serverName) {
    this.context = context;
    this.canListen = canListen;
    this.requiresClientCertificate = requiresClientCertificate;
    this.serverName = serverName;
  }

  /** Uses a context's keys and trust. Listeners ask no certificate of their clients. */
  public static Tls of(SSLContext context) {
    return new Tls(Objects.requireNonNull(context), true, false, null);
  }

  /**
   * Reads PEM files, such as {@code openssl req} writes.
   *
   * @param certificate this end's certificate, followed by its issuers; a client may have none
   * @param key the certificate's private key, not encrypted; null if it is in the same file
   * @param authorities the certificates to trust. With them, listeners require a client's
   *     certificate. Without, clients trust the JDK's authorities and listeners admit anyone.
   * @throws IllegalArgumentException if a file cannot be read or does not hold what it should
   */
  public static Tls fromPem(
      @Nullable Path certificate, @Nullable Path key, @Nullable Path authorities) {
    SSLContext context = PemFiles.context(certificate, key, authorities);
    return new Tls(context, certificate != null, authorities != null, null);
  }

  /** Sets whether listeners refuse a client that has no certificate which the context trusts. */
  public Tls requireClientCertificate(boolean required) {
    return new Tls(context, canListen, required, serverName);
  }

  /** Returns whether listeners require a client's certificate. */
  public boolean requiresClientCertificate() {
    return requiresClientCertificate;
  }

  /**
   * Sets the name that every server's certificate must have. The default is the host name or IP
   * address that the program connects to.
   */
  public Tls serverName(String name) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("The server's name is empty");
    }
    return new Tls(context, canListen, requiresClientCertificate, name);
  }

  /** Returns the name that servers must have, if one was set. */
  public Optional<String> serverName() {
    return Optional.ofNullable(serverName);
  }

  /** Returns the keys and the trust. */
  public SSLContext context() {
    return context;
  }

  /** Returns false if this end is known to have no certificate, which a listener needs. */
  public boolean canListen() {
    return canListen;
  }
}
