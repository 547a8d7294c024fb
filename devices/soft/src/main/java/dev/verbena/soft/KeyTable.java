package dev.verbena.soft;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.security.SecureRandom;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A device's remote keys. A key is 32 random bits, drawn until its low bits pick a free cell, so a
 * look-up is one load and needs no lock.
 */
final class KeyTable {
  private static final int MAX_KEYS = 1 << 20;

  private volatile AtomicReferenceArray<@Nullable Key> cells = new AtomicReferenceArray<>(64);
  private int size;

  /** Returns what a key opens, or null if it is not live. */
  @Nullable Key find(int value) {
    var table = cells;
    Key key = table.get(value & (table.length() - 1));
    return key != null && key.value == value ? key : null;
  }

  /** Ends a key. Does nothing if it has ended. */
  synchronized void remove(Key key) {
    if (find(key.value) == key) {
      cells.set(key.value & (cells.length() - 1), null);
      size--;
    }
  }

  synchronized void add(Key key) {
    if (size == MAX_KEYS) {
      throw new RdmaException(
          Reason.LIMIT_EXCEEDED,
          "The device has " + MAX_KEYS + " regions and windows, which is its limit",
          "Close those that are no longer in use.");
    }
    if (2 * size == cells.length()) {
      grow();
    }
    int mask = cells.length() - 1;
    do {
      key.value = (key.opensAnything() ? Secret.RANDOM : ThreadLocalRandom.current()).nextInt();
    } while (key.value == 0 || cells.get(key.value & mask) != null);
    cells.set(key.value & mask, key);
    size++;
  }

  /** Keys that differ in their low bits still do with one bit more. */
  private void grow() {
    var larger = new AtomicReferenceArray<@Nullable Key>(2 * cells.length());
    for (int i = 0; i < cells.length(); i++) {
      Key key = cells.get(i);
      if (key != null) {
        larger.set(key.value & (larger.length() - 1), key);
      }
    }
    cells = larger;
  }

  /** Slow to start, and so left alone by a program that lends no memory. */
  private static final class Secret {
    static final Random RANDOM = new SecureRandom();
  }
}
