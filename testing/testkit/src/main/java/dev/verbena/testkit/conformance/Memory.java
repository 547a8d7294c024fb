package dev.verbena.testkit.conformance;

import dev.verbena.core.Access;
import dev.verbena.core.Domain;
import dev.verbena.core.Region;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The kinds of memory that a region can be made of. */
enum Memory {
  ALLOCATED,
  SHARED_ARENA,
  DIRECT_BUFFER,
  MAPPED_FILE;

  Region make(End end, long size, Access... access) throws IOException {
    Domain domain = end.device().domain();
    return end.track(
        switch (this) {
          case ALLOCATED -> domain.allocate(size, access);
          // Off a page boundary, as users' memory often is.
          case SHARED_ARENA ->
              domain.register(arena(end).allocate(size + 24, 8).asSlice(24), access);
          case DIRECT_BUFFER ->
              domain.register(
                  ByteBuffer.allocateDirect(Math.toIntExact(size + 8)).position(8), access);
          case MAPPED_FILE -> domain.register(mapFile(size, arena(end)), access);
        });
  }

  Region filled(End end, long size, long seed, Access... access) throws IOException {
    Region region = make(end, size, access);
    Bytes.fill(region.memory(), seed);
    return region;
  }

  /** Returns an arena that closes after the end's device. */
  static Arena arena(End end) {
    Arena arena = Arena.ofShared();
    end.afterClose(arena::close);
    return arena;
  }

  /** Maps a new sparse file, which has no name by the time this returns. */
  static MemorySegment mapFile(long size, Arena arena) throws IOException {
    Path file = Files.createTempFile("verbena-conformance", null);
    try (FileChannel channel =
        FileChannel.open(
            file,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, size, arena);
    }
  }
}
