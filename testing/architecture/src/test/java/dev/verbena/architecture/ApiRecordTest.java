package dev.verbena.architecture;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbena.cli.Main;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleReference;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Holds the exported API, the commands and their flags to {@code api.txt}. A line may be added to
 * it, which {@code -Dverbena.api.record} does, and never changed or removed.
 */
final class ApiRecordTest {
  private static final Path RECORD = Path.of("api.txt");

  @Test
  void whatWasReleasedIsStillThereAndWhatIsNewIsRecorded() throws Exception {
    Set<String> present = new TreeSet<>();
    for (ModuleReference module : ModulePathTest.ourModules().toList()) {
      for (Class<?> type : exportedTypes(module)) {
        describe(type).forEach(line -> present.add(name(type) + ": " + line));
      }
    }
    describe(CommandSpec.forAnnotatedObject(Main.class), present);

    List<String> recorded = Files.readAllLines(RECORD);
    assertEquals(
        List.of(),
        recorded.stream().filter(line -> !present.contains(line)).toList(),
        "Programs may depend on these");
    if (Boolean.getBoolean("verbena.api.record")) {
      Files.write(RECORD, present);
    }
    present.removeAll(Set.copyOf(Files.readAllLines(RECORD)));
    assertEquals(
        Set.of(),
        present,
        "If these are to be kept for ever, record them with -Dverbena.api.record");
  }

  private static List<Class<?>> exportedTypes(ModuleReference module) throws Exception {
    Set<String> packages =
        module.descriptor().exports().stream()
            .filter(each -> !each.isQualified())
            .map(ModuleDescriptor.Exports::source)
            .collect(Collectors.toSet());
    List<Class<?>> types = new ArrayList<>();
    try (var reader = module.open()) {
      for (String file :
          reader.list().filter(each -> each.endsWith(".class") && !each.contains("-")).toList()) {
        String name = file.replace(".class", "").replace('/', '.');
        if (packages.contains(name.substring(0, name.lastIndexOf('.')))) {
          types.add(Class.forName(name, false, ApiRecordTest.class.getClassLoader()));
        }
      }
    }
    types.removeIf(
        type ->
            !Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getEnclosingClass)
                .allMatch(each -> isVisible(each.getModifiers())));
    return types;
  }

  private static Stream<String> describe(Class<?> type) {
    Stream<String> kind =
        Stream.of(
            type.toGenericString().replace(type.getName(), "")
                + (type.isAnnotationPresent(FunctionalInterface.class) ? "(functional)" : ""));
    Stream<String> parents =
        Stream.concat(
                Stream.ofNullable(type.getGenericSuperclass()),
                Stream.of(type.getGenericInterfaces()))
            .filter(parent -> parent != Object.class)
            .map(Type::getTypeName)
            .map(parent -> "is " + parent);
    Stream<String> members =
        Stream.<Member[]>of(
                type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields())
            .flatMap(Stream::of)
            .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
            .map(
                member ->
                    member instanceof Executable call
                        ? call.toGenericString()
                        : ((Field) member).toGenericString());
    return Stream.of(kind, parents, members)
        .flatMap(lines -> lines)
        .map(
            line ->
                line.replace(type.getName() + ".", "")
                    .replace("dev.verbena.", "")
                    .replace("java.lang.", "")
                    .replace("synchronized ", "")
                    .strip());
  }

  private static void describe(CommandSpec command, Set<String> lines) {
    lines.add(command.qualifiedName());
    command
        .options()
        .forEach(
            option ->
                Stream.of(option.names())
                    .forEach(flag -> lines.add(command.qualifiedName() + " " + flag)));
    command.subcommands().values().stream()
        .map(CommandLine::getCommandSpec)
        .forEach(each -> describe(each, lines));
  }

  private static String name(Class<?> type) {
    return type.getName().replace("dev.verbena.", "");
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }
}
