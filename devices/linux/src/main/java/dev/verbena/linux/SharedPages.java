package dev.verbena.linux;

/** The pages of a mapped {@link MemoryFile}. */
public final class SharedPages {
  private static final int MADV_REMOVE = 9;

  private SharedPages() {}

  /** Frees whole pages, in every process that maps them. They read as zeros afterwards. */
  public static void discard(long address, long bytes) {
    Syscall.MADVISE.attempt(address, bytes, MADV_REMOVE, 0);
  }
}
