package dev.verbena.ibverbs.queue;

import org.jspecify.annotations.Nullable;

/** Queue pairs by number, with open addressing, so that a look-up allocates nothing. */
final class QueuePairTable<T> {
  private int[] numbers = new int[4];
  private @Nullable Object[] entries = new Object[4];
  private int size;

  @SuppressWarnings("unchecked")
  @Nullable T get(int number) {
    return (T) entries[find(number)];
  }

  void put(int number, T entry) {
    if (2 * (size + 1) > entries.length) {
      grow();
    }
    int index = find(number);
    size += entries[index] == null ? 1 : 0;
    numbers[index] = number;
    entries[index] = entry;
  }

  /** Removes an entry, unless its number has gone to another already. */
  void remove(int number, T entry) {
    int index = find(number);
    if (entries[index] != entry) {
      return;
    }
    entries[index] = null;
    size--;
    // Those that had to step past it must not be cut off by the gap.
    for (index = next(index); entries[index] != null; index = next(index)) {
      Object moved = entries[index];
      entries[index] = null;
      place(numbers[index], moved);
    }
  }

  private int find(int number) {
    int index = ((number * 0x9e3779b9) >>> 8) & (entries.length - 1);
    while (entries[index] != null && numbers[index] != number) {
      index = next(index);
    }
    return index;
  }

  private int next(int index) {
    return (index + 1) & (entries.length - 1);
  }

  private void place(int number, @Nullable Object entry) {
    int index = find(number);
    numbers[index] = number;
    entries[index] = entry;
  }

  private void grow() {
    int[] oldNumbers = numbers;
    @Nullable Object[] oldEntries = entries;
    numbers = new int[2 * oldNumbers.length];
    entries = new Object[2 * oldEntries.length];
    for (int i = 0; i < oldEntries.length; i++) {
      if (oldEntries[i] != null) {
        place(oldNumbers[i], oldEntries[i]);
      }
    }
  }
}
