package dev.verbena.iwarp;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbena.core.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A self-signed certificate for the loopback address and its key, as {@code openssl} writes them.
 */
record Identity(Path certificate, Path key) {
  /** Every JVM of a test run gets the same files for a name. */
  static synchronized Identity named(String name) {
    Path folder = Path.of("target", "identities");
    var identity = new Identity(folder.resolve(name + ".pem"), folder.resolve(name + ".key"));
    try {
      if (!Files.exists(identity.certificate)) {
        Files.createDirectories(folder);
        String line =
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650"
                + " -addext subjectAltName=IP:127.0.0.1,DNS:localhost -subj /CN=%s -out %s -keyout %s"
                    .formatted(name, identity.certificate, identity.key);
        assertEquals(0, new ProcessBuilder(line.split(" ", -1)).start().waitFor(), line);
      }
      return identity;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("The TLS tests need openssl on the PATH", e);
    }
  }

  Tls trusting(Identity peer) {
    return Tls.fromPem(certificate, key, peer.certificate);
  }
}
