package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Anonymous memory that can be passed to another process by descriptor. It has no name in any file
 * system, so it goes with its last user and the size of {@code /dev/shm} does not matter.
 */
public final class MemoryFile {
  private static final int MFD_CLOEXEC_AND_SEALING = 0b11;
  private static final int F_ADD_SEALS = 1033;
  private static final int F_GET_SEALS = 1034;
  private static final int SEAL_SEAL = 1;
  private static final int SEAL_SHRINK = 2;
  private static final int SEAL_GROW = 4;
  private static final int SEAL_FUTURE_WRITE = 0x10;
  private static final int O_RDONLY_CLOEXEC = 0x80000;
  private static final int SEEK_END = 2;
  private static final int PROT_READ = 0b01;
  private static final int PROT_READ_WRITE = 0b11;
  private static final int MAP_SHARED = 1;
  private static final int MADV_HUGEPAGE = 14;
  private static final long HUGE_PAGE = 2 << 20;
  private static final MemorySegment NAME = Arena.global().allocateFrom("verbena");

  private MemoryFile() {}

  /** Makes a zeroed file that can never shrink, so no mapping of it can raise SIGBUS that way. */
  public static int create(long size) {
    return create(size, SEAL_SEAL);
  }

  /** As {@link #create}, for a file that {@link #forbidNewWriters} will be called on. */
  public static int createForOneWriter(long size) {
    return create(size, 0);
  }

  /**
   * Leaves the mappings that exist as the only way to write the file, for everyone and for good.
   * Returns false before Linux 5.1.
   */
  public static boolean forbidNewWriters(int fd) {
    return Syscall.FCNTL.attempt(fd, F_ADD_SEALS, SEAL_FUTURE_WRITE | SEAL_SEAL, 0);
  }

  /** Returns a new descriptor of a file that cannot be mapped writable, or a negated error. */
  public static int reopenReadOnly(int fd) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment path = arena.allocateFrom("/proc/self/fd/".concat(Integer.toString(fd)));
      return (int) Syscall.OPENAT.call(0, path.address(), O_RDONLY_CLOEXEC);
    }
  }

  private static int create(long size, int moreSeals) {
    if (size >= HUGE_PAGE) {
      checkFitsMachine(size);
    }
    long made = Syscall.MEMFD_CREATE.call(NAME.address(), MFD_CLOEXEC_AND_SEALING, 0);
    int fd = (int) Errno.check(made, "make a memory file");
    try {
      Errno.check(Syscall.FTRUNCATE.call(fd, size, 0), "allocate " + size + " bytes");
      long sealed = Syscall.FCNTL.call(fd, F_ADD_SEALS, moreSeals | SEAL_SHRINK | SEAL_GROW);
      Errno.check(sealed, "seal a memory file");
      return fd;
    } catch (RdmaException e) {
      Descriptors.close(fd);
      throw e;
    }
  }

  /** Returns the size of a peer's file, or -1 unless it is sealed against shrinking. */
  public static long sealedSize(int fd) {
    long seals = Syscall.FCNTL.call(fd, F_GET_SEALS, 0);
    if (seals < 0 || (seals & SEAL_SHRINK) == 0) {
      return -1;
    }
    return Math.max(-1, Syscall.LSEEK.call(fd, 0, SEEK_END));
  }

  /** Maps a file. Nothing guards the segment: the caller must not use it after {@link #unmap}. */
  public static MemorySegment map(int fd, long size) {
    return mapWith(fd, size, PROT_READ_WRITE);
  }

  /** As {@link #map(int, long)}, for reading only. */
  public static MemorySegment mapReadOnly(int fd, long size) {
    return mapWith(fd, size, PROT_READ).asReadOnly();
  }

  private static MemorySegment mapWith(int fd, long size, int protection) {
    long address = Syscall.MMAP.call(0, size, protection, MAP_SHARED, fd, 0);
    Errno.check(address, "map " + size + " bytes");
    if (size >= HUGE_PAGE) {
      Syscall.MADVISE.attempt(address, size, MADV_HUGEPAGE, 0);
    }
    return MemorySegment.ofAddress(address).reinterpret(size);
  }

  /** Maps a file until the arena closes, after which any use of the segment throws. */
  public static MemorySegment map(int fd, long size, Arena arena) {
    return map(fd, size).reinterpret(arena, MemoryFile::unmap);
  }

  public static void unmap(MemorySegment mapping) {
    Syscall.MUNMAP.attempt(mapping.address(), mapping.byteSize(), 0, 0);
  }

  /** Pages come on first use, so the kernel would say yes now and kill the process later. */
  private static void checkFitsMachine(long size) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment info = arena.allocate(128, 8);
      if (Syscall.SYSINFO.attempt(info.address(), 0, 0, 0)) {
        long memoryAndSwap = info.get(JAVA_LONG, 32) + info.get(JAVA_LONG, 64);
        if (size > memoryAndSwap) {
          throw new RdmaException(
              Reason.LIMIT_EXCEEDED,
              "Cannot allocate %d bytes on a machine that has %d".formatted(size, memoryAndSwap),
              "Ask for less, or register a mapped file.");
        }
      }
    }
  }
}
