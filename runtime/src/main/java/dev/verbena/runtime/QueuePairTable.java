package dev.verbena.runtime;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Queue pairs by number, with open addressing. A look-up takes no lock and allocates nothing. */
public final class QueuePairTable<T> {
  private static final int LEAST_CELLS = 4;

  /** A removed one stays with no value, so that a look-up under way still steps past it. */
  private record Entry<T>(int number, @Nullable T value) {}

  private volatile AtomicReferenceArray<@Nullable Entry<T>> cells =
      new AtomicReferenceArray<>(LEAST_CELLS);

  // Guarded by this.
  private int used;
  private int size;

  public @Nullable T get(int number) {
    AtomicReferenceArray<@Nullable Entry<T>> all = cells;
    Entry<T> entry = all.get(find(all, number));
    // Another number may have taken an empty cell since it was found.
    return entry != null && entry.number() == number ? entry.value() : null;
  }

  public synchronized int size() {
    return size;
  }

  public synchronized void put(int number, T value) {
    if (2 * (used + 1) > cells.length()) {
      rebuild();
    }
    Entry<T> old = cells.getAndSet(find(cells, number), new Entry<>(number, value));
    used += old == null ? 1 : 0;
    size += old == null || old.value() == null ? 1 : 0;
  }

  /** Removes an entry, unless its number has gone to another already. */
  public synchronized void remove(int number, T value) {
    if (get(number) == value) {
      cells.set(find(cells, number), new Entry<>(number, null));
      size--;
    }
  }

  private void rebuild() {
    AtomicReferenceArray<@Nullable Entry<T>> fresh =
        new AtomicReferenceArray<>(LEAST_CELLS * Integer.highestOneBit(2 * size + 1));
    for (int i = 0; i < cells.length(); i++) {
      Entry<T> entry = cells.get(i);
      if (entry != null && entry.value() != null) {
        fresh.set(find(fresh, entry.number()), entry);
      }
    }
    cells = fresh;
    used = size;
  }

  private static <T> int find(AtomicReferenceArray<@Nullable Entry<T>> cells, int number) {
    int mask = cells.length() - 1;
    for (int index = ((number * 0x9e3779b9) >>> 8) & mask; ; index = (index + 1) & mask) {
      Entry<T> entry = cells.get(index);
      if (entry == null || entry.number() == number) {
        return index;
      }
    }
  }
}
