package dev.verbena.cli.bench;

import java.util.Locale;

/** The operation that a test measures. The order is part of the control protocol. */
enum Verb {
  SEND,
  WRITE,
  READ,
  ATOMIC;

  /** Returns whether the data goes from the end that posts to the other. */
  boolean pushes() {
    return this == SEND || this == WRITE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
