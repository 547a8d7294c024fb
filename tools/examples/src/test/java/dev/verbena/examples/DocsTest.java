package dev.verbena.examples;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Java in the docs is quoted from this module, every file of which is compiled and run. */
final class DocsTest {
  private static final Pattern JAVA_BLOCK =
      Pattern.compile("^ *```java\\R(.*?)^ *```", Pattern.MULTILINE | Pattern.DOTALL);

  @Test
  void everyJavaBlockIsAnExcerptOfAnExample() throws IOException {
    List<Path> pages = new ArrayList<>(files(Path.of("../../docs"), ".md"));
    Stream.of(Path.of("../../README.md")).filter(Files::exists).forEach(pages::add);
    int blocks = 0;
    for (Path page : pages) {
      for (Matcher block = JAVA_BLOCK.matcher(Files.readString(page)); block.find(); blocks++) {
        assertTrue(
            isExcerpt(block.group(1)), page + " has Java that no example has:\n" + block.group(1));
      }
    }
    assertTrue(blocks > 0, "No Java was found in " + pages);
  }

  @Test
  void indentationMayDifferAndNothingElse() throws IOException {
    assertTrue(isExcerpt("if (!peer.work(1).data(buffer).read(source, 0)) {"));
    assertFalse(isExcerpt("if (!peer.work(2).data(buffer).read(source, 0)) {"));
    assertFalse(isExcerpt("work(1).data(buffer).read(source, 0)) {"));
  }

  private static boolean isExcerpt(String block) throws IOException {
    for (Path example : files(Path.of("src"), ".java")) {
      if (Collections.indexOfSubList(lines(Files.readString(example)), lines(block)) >= 0) {
        return true;
      }
    }
    return false;
  }

  private static List<String> lines(String text) {
    return text.lines().map(String::strip).toList();
  }

  private static List<Path> files(Path directory, String extension) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> file.toString().endsWith(extension)).toList();
    }
  }
}
