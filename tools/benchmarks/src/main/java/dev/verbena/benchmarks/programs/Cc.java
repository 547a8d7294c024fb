package dev.verbena.benchmarks.programs;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Compiles the baselines that are written in C, which are this package's resources. */
public final class Cc {
  private Cc() {}

  /** Returns what the compiler made of a source. The file is deleted when this JVM ends. */
  public static Path compile(String name, String... flags)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile("verbena", name + ".out");
    output.toFile().deleteOnExit();
    List<String> command =
        new ArrayList<>(List.of("cc", "-O2", "-x", "c", "-", "-o", output.toString()));
    command.addAll(List.of(flags));
    Process compiler =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (InputStream source = Objects.requireNonNull(Cc.class.getResourceAsStream(name));
        OutputStream input = compiler.getOutputStream()) {
      source.transferTo(input);
    }
    if (compiler.waitFor() != 0) {
      throw new IOException("The baselines need gcc, libibverbs-dev and librdmacm-dev.");
    }
    return output;
  }
}
