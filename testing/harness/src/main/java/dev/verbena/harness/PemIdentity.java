package dev.verbena.harness;

import dev.verbena.core.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A self-signed certificate for 127.0.0.1 to .3 and its key, as {@code openssl} writes them. */
public record PemIdentity(Path certificate, Path key) {
  private static final String REQUEST =
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
          + " -addext subjectAltName=IP:127.0.0.1,IP:127.0.0.2,IP:127.0.0.3";

  /** Makes one in a folder. Its subject is {@code CN=name}. */
  public static PemIdentity create(Path folder, String name)
      throws IOException, InterruptedException {
    var made = new PemIdentity(folder.resolve(name + ".pem"), folder.resolve(name + ".key"));
    List<String> command = new ArrayList<>(List.of(REQUEST.split(" ", -1)));
    Collections.addAll(command, "-subj", "/CN=" + name);
    Collections.addAll(
        command, "-out", made.certificate.toString(), "-keyout", made.key.toString());
    Path log = folder.resolve(name + ".log");
    if (new ProcessBuilder(command).redirectError(log.toFile()).start().waitFor() != 0) {
      throw new IOException("openssl made no certificate: " + Files.readString(log));
    }
    return made;
  }

  /** Returns TLS that shows this certificate, and requires the peer's. */
  public Tls trusting(PemIdentity peer) {
    return Tls.fromPem(certificate, key, peer.certificate);
  }

  /** Returns the same as the command's flags, with a space before each. */
  public String flagsTrusting(PemIdentity peer) {
    return " --tls-cert %s --tls-key %s --tls-ca %s".formatted(certificate, key, peer.certificate);
  }
}
