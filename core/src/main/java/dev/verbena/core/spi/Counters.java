package dev.verbena.core.spi;

import dev.verbena.core.Counter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A queue pair's counters. Each has one writer at a time, so none needs an atomic instruction. */
public final class Counters {
  private static final VarHandle VALUE = MethodHandles.arrayElementVarHandle(long[].class);

  private final long[] values = new long[Counter.values().length];

  public void add(Counter counter, long amount) {
    values[counter.ordinal()] += amount;
  }

  /** Returns a recent value. */
  public long get(Counter counter) {
    return (long) VALUE.getOpaque(values, counter.ordinal());
  }
}
