package dev.verbena.core.spi;

/** A device's way to a host or a group: an address handle, and for a group the join behind it. */
public interface Path {
  /** Frees it. Called once, from any thread; it can race with a post that uses the path. */
  void free();
}
