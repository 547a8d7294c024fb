package dev.verbena.dat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.dat.v12.Dat12;
import dev.verbena.dat.v20.Dat20;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class RegistryTest {
  private static final String TEXT =
      """
      # A comment that ends in a backslash \\
      lab u1.2 nonthreadsafe default libdaplcma.so.1 dapl.1.2 "127.0.0.1 0" ""
      lab u2.0 nonthreadsafe nondefault libdaplofa.so.2 dapl.2.0 "ib7 0" " "
      lab u2.0 threadsafe default C:\\dat\\dapl2.dll ri.2.0 "localhost x" ""
      kernel k1.2 threadsafe default libdapl.so ri.1.1 "mlx4_0 1" ""
      """;

  @TempDir Path folder;

  static Stream<String> asPeopleSaveIt() {
    return Stream.of(
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT,
        TEXT.strip(),
        TEXT.replace(" u", "\t u"),
        TEXT.replace("\"\n", "\" # a \"remark\n"),
        "\n\n  " + TEXT.replace("threadsafe", "ThreadSafe"));
  }

  @ParameterizedTest
  @MethodSource("asPeopleSaveIt")
  void aFileReadsTheSameHoweverItWasSaved(String text) throws IOException {
    assertEquals(4, read(TEXT).entries().size());
    assertEquals(read(TEXT).entries(), read(text).entries());
    assertEquals(List.of(), read(text).badLines());
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "UTF-16LE", "UTF-32"})
  void aWideEncodingIsRefusedByTheFilesName(String charset) throws IOException {
    Path file = Files.writeString(folder.resolve("wide.conf"), TEXT, Charset.forName(charset));
    String message = assertThrows(DatException.class, () -> Registry.read(file)).getMessage();
    assertTrue(message.contains(file.toString()) && message.contains("Save it as UTF-8"), message);
  }

  @Test
  void aCommentMayHaveBytesThatAreNotUtf8() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("old.conf"), "# \u00a9 2006\n" + TEXT, StandardCharsets.ISO_8859_1);
    assertEquals(read(TEXT).entries(), Registry.read(file).entries());
  }

  @Test
  void aHashInsideAFieldStartsNoComment() throws IOException {
    assertEquals("lab#2", read(TEXT.replace("lab u1.2", "lab#2 u1.2")).entries().getFirst().name());
  }

  @Test
  void aBadLineIsNamedAndHidesNothing() throws IOException {
    Registry registry =
        read("too few\n" + TEXT + "a x2.0 threadsafe default b c \"\" \"\"\na u2.0 \"open\n");
    assertEquals(List.of(1, 7, 8), registry.badLines().stream().map(BadLine::number).toList());
    assertEquals(read(TEXT).entries(), registry.entries());
  }

  @Test
  void lookupGoesByNameVersionAndThreadSafety() throws IOException {
    Registry registry = read(TEXT);
    assertEquals("127.0.0.1 0", registry.find("lab", ApiVersion.V1_2).iaParams());
    assertEquals(
        "ib7 0", registry.find("lab", ApiVersion.V2_0, ThreadSafety.NONTHREADSAFE).iaParams());
    assertEquals(
        "localhost x", registry.find("lab", ApiVersion.V2_0, ThreadSafety.THREADSAFE).iaParams());
    assertEquals(
        DatException.Subtype.THREAD_SAFETY_NOT_FOUND,
        assertThrows(DatException.class, () -> Dat12.open(registry, "lab", ThreadSafety.THREADSAFE))
            .subtype());
    String missing =
        assertThrows(DatException.class, () -> Dat20.open(registry, "other")).getMessage();
    assertTrue(missing.contains(folder.toString()) && missing.contains("lab, kernel"), missing);
  }

  @Test
  void entriesOpenOrSayWhyNot() throws IOException {
    Registry registry = read(TEXT);
    registry.register(ProviderEntry.of("coded", ApiVersion.V2_0, "iwarp", "127.0.0.1"));
    try (InterfaceAdapter old = Dat12.open(registry, "lab");
        InterfaceAdapter coded = Dat20.open(registry, "coded")) {
      assertEquals(
          List.of("shm", false, "iwarp", true),
          List.of(
              old.attributes().device(),
              old.attributes().atomics(),
              coded.attributes().device(),
              coded.attributes().atomics()));
    }
    assertTrue(
        assertThrows(DatException.class, () -> registry.open(registry.entries().get(1)))
            .problem()
            .contains("'ib7'"));
    assertTrue(
        assertThrows(DatException.class, () -> registry.open(registry.entries().get(3)))
            .problem()
            .contains("k1.2"));
  }

  private Registry read(String text) throws IOException {
    return Registry.read(Files.writeString(folder.resolve("dat.conf"), text));
  }
}
