package dev.verbena.core;

/**
 * Part of a region, lent to one peer under a key of its own. The loan ends when the window, its
 * region or its connection closes, or when the peer {@linkplain Work#sendWithInvalidate
 * invalidates} the key. Close it in that case too.
 *
 * <p>Any thread may call any method.
 */
public interface Window extends AutoCloseable {
  /** Returns the address, key and size that the peer needs. */
  RemoteRegion remote();

  @Override
  void close();
}
