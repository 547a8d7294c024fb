package dev.verbena.dat;

import org.jspecify.annotations.Nullable;

/** An object of a DAT adapter. Any thread may call any method, unless the type says otherwise. */
public interface Handle extends AutoCloseable {
  /** Keeps an object with it, as {@code dat_set_consumer_context} does. */
  void attach(@Nullable Object context);

  /** Returns the object attached. */
  @Nullable Object attachment();

  /**
   * Frees it by the rule of the {@code dat_*_free} calls.
   *
   * @throws DatException if another object still uses it
   */
  void free();

  /** Frees it, and first whatever uses it. It never fails, and may be called twice. */
  @Override
  void close();
}
