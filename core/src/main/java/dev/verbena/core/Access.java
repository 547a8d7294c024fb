package dev.verbena.core;

/**
 * What peers may do with a region or a window, which by default is nothing, and how the device
 * addresses and maps it. The last three concern only regions.
 */
public enum Access {
  /** Peers may read it. */
  REMOTE_READ,
  /** Peers may write it. */
  REMOTE_WRITE,
  /** Peers may run compare-and-swap and fetch-and-add on it. */
  REMOTE_ATOMIC,
  /**
   * Its first byte has the remote address 0 instead of its address in this process. Cards need such
   * a region to start on a page boundary, as allocated regions do.
   */
  ZERO_BASED,
  /**
   * Its first byte has a remote address below the size of a page, which {@link Region#remote}
   * tells. Unlike {@link #ZERO_BASED}, it fits any memory on a card too. It needs the same
   * capability.
   */
  PAGE_BASED,
  /**
   * A card may write the bytes of a message in any order, which is faster on some hosts. Learn of
   * their arrival from a completion, never by watching the memory. Other devices ignore it.
   */
  RELAXED_ORDERING,
  /**
   * Pages are not pinned, and do not count against the locked-memory limit. A card fetches each
   * when it first needs it, and one that cannot refuses the region. Software devices pin nothing.
   */
  ON_DEMAND,
  /**
   * Allocates from huge pages where the host has them, so that a card needs fewer translations.
   * Software devices ignore it, as does {@link Domain#register}.
   */
  HUGE_PAGES
}
