package dev.verbena.core;

import java.time.Duration;

/** Range checks that the option classes share. */
final class OptionChecks {
  private OptionChecks() {}

  static int atLeast(int least, int value, String name) {
    if (value < least) {
      throw new IllegalArgumentException(name + " must be at least " + least + ", not " + value);
    }
    return value;
  }

  static int between(int least, int most, int value, String name) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          name + " must be " + least + " to " + most + ", not " + value);
    }
    return value;
  }

  static Duration positive(Duration value, String name) {
    if (!value.isPositive()) {
      throw new IllegalArgumentException(name + " must be positive, not " + value);
    }
    return value;
  }

  static int queueKey(int key) {
    if (key < 0) {
      throw new IllegalArgumentException(
          "Queue keys with the top bit set are reserved: 0x" + Integer.toHexString(key));
    }
    return key;
  }

  static long servicePrefix(long prefix) {
    if ((prefix & 0xffff) != 0) {
      throw new IllegalArgumentException(
          "The low 16 bits of a service prefix are for the port and must be 0: 0x"
              + Long.toHexString(prefix));
    }
    return prefix;
  }
}
