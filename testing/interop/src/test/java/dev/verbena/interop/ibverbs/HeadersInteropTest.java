package dev.verbena.interop.ibverbs;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.interop.lab.Lab;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has the C compiler work out each number that the device takes from the headers. */
class HeadersInteropTest {
  private static final List<String> HEADERS =
      List.of(
          "errno.h",
          "netinet/in.h",
          "stddef.h",
          "stdio.h",
          "sys/mman.h",
          "infiniband/mlx5dv.h",
          "infiniband/verbs.h",
          "rdma/rdma_cma.h");

  @TempDir Path directory;

  @Test
  void everySizeAndOffsetIsTheHeaders() throws Exception {
    Map<String, Long> ours = new TreeMap<>();
    for (Class<?> struct :
        Class.forName("dev.verbena.ibverbs.binding.Structs").getDeclaredClasses()) {
      String type = "struct " + lower(struct.getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "_"));
      numbersOf(struct)
          .forEach(
              (name, value) ->
                  ours.put(
                      name.equals("SIZE")
                          ? "sizeof(" + type + ")"
                          : "offsetof(" + type + ", " + lower(name.replace("__", ".")) + ")",
                      value));
    }
    assertTrue(ours.containsKey("offsetof(struct ibv_context, ops.post_send)"), ours::toString);
    assertCompilerAgrees(ours);
  }

  @Test
  void everyConstantIsTheHeaders() throws Exception {
    Map<String, Long> ours = numbersOf(Class.forName("dev.verbena.ibverbs.binding.Constants"));
    ours.putAll(numbersOf(Class.forName("dev.verbena.linux.Errno")));
    assertTrue(ours.containsKey("IBV_WR_SEND") && ours.containsKey("EPERM"), ours::toString);
    assertCompilerAgrees(ours);
  }

  private void assertCompilerAgrees(Map<String, Long> ours) throws Exception {
    StringBuilder source = new StringBuilder();
    HEADERS.forEach(header -> source.append("#include <" + header + ">\n"));
    source.append("int main(void) {\n");
    for (String expression : ours.keySet()) {
      source.append("  printf(\"%ld\\n\", (long) " + expression + ");\n");
    }
    Path file = Files.writeString(directory.resolve("numbers.c"), source.append("}\n"));
    String program = directory.resolve("numbers").toString();
    Lab.host("gcc", "-Werror", "-o", program, file.toString()).finish();
    List<String> theirs = Lab.host(program).finish().lines().toList();
    List<String> expressions = List.copyOf(ours.keySet());
    assertEquals(expressions.size(), theirs.size());
    assertAll(
        IntStream.range(0, theirs.size())
            .mapToObj(
                i ->
                    () ->
                        assertEquals(
                            Long.valueOf(theirs.get(i)),
                            ours.get(expressions.get(i)),
                            expressions.get(i))));
  }

  private static Map<String, Long> numbersOf(Class<?> holder) throws IllegalAccessException {
    Map<String, Long> numbers = new TreeMap<>();
    for (Field field : holder.getDeclaredFields()) {
      if (field.getType().isPrimitive()) {
        field.setAccessible(true);
        numbers.put(field.getName(), field.getLong(null));
      }
    }
    return numbers;
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
