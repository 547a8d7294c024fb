package dev.verbena.harness.cards;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The layout of a C struct, whose fields are read and written by name. */
final class Struct {
  private record Field(int offset, int size) {}

  private final Map<String, Field> fields = new HashMap<>();
  private final int size;

  /**
   * Lays out fields as C does. Each is {@code name} for 4 bytes, {@code name:SIZE}, or {@code
   * name:SIZE*COUNT} for an array or an inner struct.
   */
  Struct(String declaration) {
    int end = 0;
    for (String field : declaration.split(" ", -1)) {
      String[] parts = field.split("[:*]", -1);
      int width = parts.length > 1 ? Integer.parseInt(parts[1]) : 4;
      int offset = Math.ceilDiv(end, width) * width;
      fields.put(parts[0], new Field(offset, width));
      end = offset + width * (parts.length > 2 ? Integer.parseInt(parts[2]) : 1);
    }
    size = Math.ceilDiv(end, 8) * 8;
  }

  int size() {
    return size;
  }

  long allocate() {
    return Native.allocate(size);
  }

  long field(long struct, String name) {
    return struct + find(name).offset;
  }

  /** Reads a field, as unsigned. */
  long get(long struct, String name) {
    return Native.get(field(struct, name), find(name).size);
  }

  int getInt(long struct, String name) {
    return (int) get(struct, name);
  }

  void set(long struct, String name, long value) {
    Native.set(field(struct, name), find(name).size, value);
  }

  private Field find(String name) {
    return Objects.requireNonNull(fields.get(name), name);
  }
}
