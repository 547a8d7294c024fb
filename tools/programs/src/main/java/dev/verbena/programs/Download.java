package dev.verbena.programs;

import dev.verbena.programs.workloads.Meter;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * A program that is too large for the build to fetch. Its folder has a pom.xml and its client.
 *
 * @param home has the program in {@code jars}, and the compiled client in {@code classes}
 */
record Download(Path home) {
  private static final String COPY =
      "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies";
  private static final Duration FETCH_TIME = Duration.ofMinutes(30);

  /** Fetches the program and compiles its client, unless they are up to date. */
  static Download of(String name, String client) throws IOException, InterruptedException {
    Path folder = Main.folder().resolve(name);
    Download download = new Download(Main.folder().resolve("target").resolve(name));
    Path pom = folder.resolve("pom.xml");
    Path source = folder.resolve(client + ".java");
    Path stamp = download.home.resolve("built-from");
    String sources = Files.readString(pom) + Files.readString(source);
    if (!Files.exists(stamp) || !Files.readString(stamp).equals(sources)) {
      System.err.println("Fetching " + name + " from Maven Central...");
      Run.delete(download.home);
      try (Run build = new Run(download.home, null, 0, 0)) {
        String into = "-DoutputDirectory=" + download.home.resolve("jars");
        build
            .start("mvn", List.of("mvn", "-B", "-q", "-f", pom.toString(), COPY, into))
            .awaitSuccess(FETCH_TIME);
        String javac = Path.of(System.getProperty("java.home"), "bin", "javac").toString();
        String classes = download.home.resolve("classes").toString();
        build.execute(
            "javac", List.of(javac, "-cp", download.classPath(), "-d", classes, source.toString()));
      }
      Files.writeString(stamp, sources);
    }
    return download;
  }

  /** Returns the class path of the program and its client. */
  String classPath() {
    return home.resolve("jars") + "/*" + File.pathSeparator + clientClassPath();
  }

  String clientClassPath() {
    String meter =
        Objects.requireNonNull(Meter.class.getProtectionDomain().getCodeSource())
            .getLocation()
            .toExternalForm();
    return home.resolve("classes") + File.pathSeparator + Path.of(URI.create(meter));
  }
}
