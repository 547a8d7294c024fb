package dev.verbena.stress;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a worker holds and has done.
 *
 * @param held the amount of each of {@link #RESOURCES}
 * @param visits for each layer, how many have succeeded
 */
record Sample(List<Long> held, long failures, List<Long> visits) {
  /** Something that must not grow, and how much of it the visits under way may account for. */
  record Resource(String name, long slack) {}

  static final List<Resource> RESOURCES =
      List.of(
          new Resource("KiB of heap", 4096),
          new Resource("KiB resident", 49_152),
          new Resource("descriptors", 16),
          new Resource("mappings", 100),
          new Resource("threads", 8));

  static Sample take(long failures, List<Long> visits) throws IOException {
    ManagementFactory.getMemoryMXBean().gc();
    long heap =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum();
    long resident =
        4 * Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1]);
    long mappings = Files.readAllLines(Path.of("/proc/self/maps")).size();
    return new Sample(
        List.of(
            heap / 1024, resident, entries("/proc/self/fd"), mappings, entries("/proc/self/task")),
        failures,
        visits);
  }

  static Sample parse(String line) {
    List<Long> numbers = Stream.of(line.split(" ", -1)).map(Long::valueOf).toList();
    int count = RESOURCES.size();
    return new Sample(
        numbers.subList(0, count), numbers.get(count), numbers.subList(count + 1, numbers.size()));
  }

  String toLine() {
    return Stream.of(held, List.of(failures), visits)
        .flatMap(List::stream)
        .map(Object::toString)
        .collect(Collectors.joining(" "));
  }

  private static long entries(String directory) throws IOException {
    try (Stream<Path> files = Files.list(Path.of(directory))) {
      return files.count();
    }
  }
}
