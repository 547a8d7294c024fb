package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import dev.verbena.benchmarks.programs.SocketStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Streams under the JDK's TLS 1.3 on loopback, with a certificate that is made for each run. */
final class TlsStreams {
  private interface Test {
    Figure run(Path certificate, Path key, double seconds) throws IOException, InterruptedException;
  }

  private TlsStreams() {}

  static Measurement iwarpWrite() {
    return measurement(
        "verbena",
        (certificate, key, seconds) ->
            TwoEnds.onLoopback()
                .bench(
                    "write --size 1MiB",
                    "--device iwarp --tls-cert " + certificate + " --tls-key " + key,
                    "--device iwarp --tls-ca " + certificate,
                    seconds));
  }

  static Measurement sslSocket() {
    return measurement(
        "an `SSLSocket` stream",
        (certificate, key, seconds) ->
            TwoEnds.onLoopback()
                .program(SocketStream.class, "127.0.0.1," + certificate + "," + key, seconds));
  }

  private static Measurement measurement(String program, Test test) {
    return new Measurement(program, "1 MiB under TLS", seconds -> run(test, seconds));
  }

  private static Figure run(Test test, double seconds) throws IOException, InterruptedException {
    Path certificate = Files.createTempFile("verbena", ".pem");
    Path key = Files.createTempFile("verbena", ".key");
    String line =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=benchmark"
            + " -addext subjectAltName=IP:127.0.0.1 -out "
            + certificate
            + " -keyout "
            + key;
    try (Child openssl = new Child(NativePair.words(line))) {
      openssl.finish();
      return test.run(certificate, key, seconds);
    } finally {
      Files.delete(certificate);
      Files.delete(key);
    }
  }
}
