package dev.verbena.agent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.classfile.ClassFile;
import java.lang.classfile.Instruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The JDK's class file API reads what the patcher, which is private to the jar, has written. */
final class CallPatcherTest {
  private static final String OLD = "java/lang/StringBuilder.toString";
  private static final String NEW = "Hooks.diverted";

  @Test
  void itChangesEveryCallOfAMethodAndNothingElse() throws Exception {
    URL own = Path.of(Jvms.JAR).resolveSibling("classes/private").toUri().toURL();
    int calls = 0;
    try (URLClassLoader loader = new URLClassLoader(new URL[] {own});
        Stream<Path> files = Files.walk(Path.of(URI.create("jrt:/java.base/java")))) {
      Class<?> type = loader.loadClass("dev.verbena.agent.install.CallPatcher");
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (file.toString().endsWith(".class")) {
          byte[] bytes = Files.readAllBytes(file);
          List<String> expected =
              instructions(bytes).stream().map(each -> each.equals(OLD) ? NEW : each).toList();
          assertEquals(expected, instructions(patch(type, bytes)), file::toString);
          calls += expected.contains(NEW) ? 1 : 0;
        }
      }
    }
    assertTrue(calls > 100, calls + " classes");
  }

  private static byte[] patch(Class<?> type, byte[] bytes) throws ReflectiveOperationException {
    Constructor<?> constructor = type.getDeclaredConstructor(byte[].class);
    constructor.setAccessible(true);
    Object patcher = constructor.newInstance((Object) bytes);
    for (Object member : (List<?>) call(patcher, "members", "toString")) {
      if (call(member, "owner").equals("java/lang/StringBuilder")) {
        call(patcher, "divert", member, "Hooks", "diverted", "()V");
      }
    }
    return (byte[]) call(patcher, "toBytes");
  }

  private static Object call(Object target, String name, Object... arguments)
      throws ReflectiveOperationException {
    Method method =
        Arrays.stream(target.getClass().getDeclaredMethods())
            .filter(each -> each.getName().equals(name))
            .findAny()
            .orElseThrow();
    method.setAccessible(true);
    return method.invoke(target, arguments);
  }

  private static List<String> instructions(byte[] bytes) {
    return ClassFile.of().parse(bytes).methods().stream()
        .flatMap(method -> method.code().stream())
        .flatMap(code -> code.elementStream())
        .filter(Instruction.class::isInstance)
        .map(
            each ->
                each instanceof InvokeInstruction call
                    ? call.owner().asInternalName() + "." + call.name().stringValue()
                    : ((Instruction) each).opcode().name())
        .toList();
  }
}
