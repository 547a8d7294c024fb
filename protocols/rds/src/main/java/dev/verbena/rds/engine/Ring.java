package dev.verbena.rds.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A queue of reused objects, which allocates only to grow. Its user bounds it. */
final class Ring<T> {

  private static final int LARGE = 1024;

  private final Supplier<T> factory;
  private final List<T> cells = new ArrayList<>();
  private int head;
  private int size;

  Ring(Supplier<T> factory) {
    this.factory = factory;
  }

  int size() {
    return size;
  }

  boolean isEmpty() {
    return size == 0;
  }

  T get(int index) {
    return cells.get(cell(index));
  }

  /** Returns how many elements it has room for. */
  int made() {
    return cells.size();
  }

  /** Returns the new last element, with whatever it held before. */
  T add() {
    if (size == cells.size()) {
      Collections.rotate(cells, -head);
      head = 0;
      // A peer may fill it, so a large one is not doubled.
      for (int more = size < LARGE ? Math.max(1, size) : size / 8; more > 0; more--) {
        cells.add(factory.get());
      }
    }
    return get(size++);
  }

  void removeFirst() {
    head = cell(1);
    size--;
  }

  /** Visits the elements in order, and closes the gaps. */
  void removeIf(Predicate<T> unwanted) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (!unwanted.test(get(i))) {
        Collections.swap(cells, cell(kept++), cell(i));
      }
    }
    size = kept;
  }

  private int cell(int index) {
    int cell = head + index;
    return cell < cells.size() ? cell : cell - cells.size();
  }
}
