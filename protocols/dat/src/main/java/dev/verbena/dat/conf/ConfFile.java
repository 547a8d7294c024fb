package dev.verbena.dat.conf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.dat.BadLine;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.ProviderEntry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a {@code dat.conf} holds. */
public record ConfFile(List<ProviderEntry> entries, List<BadLine> badLines) {
  private static final List<Path> PLACES =
      Stream.of("/etc", "/etc/rdma", "/etc/dat", "/usr/local/etc")
          .map(directory -> Path.of(directory, "dat.conf"))
          .toList();
  private static final int MAX_BYTES = 1 << 20;

  /** Returns the file that this process should read. */
  public static Optional<Path> locate() {
    return locate(System.getenv("DAT_OVERRIDE"), PLACES);
  }

  /** An override counts even if it is missing: to read another file would hide the mistake. */
  static Optional<Path> locate(@Nullable String override, List<Path> places) {
    return override == null || override.isBlank()
        ? places.stream().filter(Files::exists).findFirst()
        : Optional.of(Path.of(override));
  }

  public static ConfFile read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw unreadable(file, "it is larger than 1 MiB");
      }
      String text = new String(bytes, UTF_8);
      if (text.indexOf(0) >= 0) {
        throw unreadable(file, "it has zero bytes, as UTF-16 has", "Save it as UTF-8.");
      }
      return parse(text);
    } catch (NoSuchFileException _) {
      throw unreadable(file, "there is no such file");
    } catch (java.nio.file.AccessDeniedException _) {
      throw unreadable(file, "permission is denied");
    } catch (IOException e) {
      throw unreadable(file, String.valueOf(e.getMessage()));
    }
  }

  static ConfFile parse(String text) {
    List<ProviderEntry> entries = new ArrayList<>();
    List<BadLine> badLines = new ArrayList<>();
    int number = 0;
    // Files that were joined have a byte-order mark in the middle too.
    for (String line : text.replace("\uFEFF", "").lines().toList()) {
      number++;
      try {
        ConfLine.parse(line).ifPresent(entries::add);
      } catch (java.text.ParseException e) {
        badLines.add(new BadLine(number, String.valueOf(e.getMessage())));
      }
    }
    return new ConfFile(List.copyOf(entries), List.copyOf(badLines));
  }

  private static DatException unreadable(Path file, String why) {
    return unreadable(
        file, why, "Name a readable dat.conf; DAT_OVERRIDE, if it is set, must name one too.");
  }

  private static DatException unreadable(Path file, String why, String remedy) {
    return new DatException(
        DatException.Type.PROVIDER_NOT_FOUND,
        Subtype.NO_SUBTYPE,
        "The registry " + file + " cannot be read: " + why,
        remedy);
  }
}
