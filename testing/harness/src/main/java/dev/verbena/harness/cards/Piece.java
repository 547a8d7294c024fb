package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.SGE;
import static dev.verbena.harness.cards.Abi.WR;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** An entry of a scatter/gather list. */
record Piece(long address, long length, int key) {
  static List<Piece> listOf(long request, int most) {
    int count = WR.getInt(request, "num_sge");
    Refusal.violationUnless(count <= most, "more pieces than the queue was made for");
    return LongStream.range(0, count)
        .map(i -> WR.get(request, "sg_list") + i * SGE.size())
        .mapToObj(
            sge -> new Piece(SGE.get(sge, "addr"), SGE.get(sge, "length"), SGE.getInt(sge, "lkey")))
        .toList();
  }

  static long total(List<Piece> pieces) {
    return pieces.stream().mapToLong(Piece::length).sum();
  }

  /** Returns the pieces' memory, or null if a key does not allow the access. */
  static @Nullable List<MemorySegment> reach(Qp qp, List<Piece> pieces, int access) {
    List<MemorySegment> memory = new ArrayList<>();
    for (Piece piece : pieces) {
      MemorySegment part =
          piece.length == 0
              ? MemorySegment.NULL
              : Key.reach(qp, piece.key, piece.address, piece.length, access);
      if (part == null) {
        return null;
      }
      memory.add(part);
    }
    return memory;
  }

  static byte[] gather(List<MemorySegment> memory) {
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    memory.forEach(part -> data.writeBytes(part.toArray(JAVA_BYTE)));
    return data.toByteArray();
  }

  static void scatter(byte[] data, List<MemorySegment> memory) {
    long done = 0;
    for (MemorySegment part : memory) {
      long count = Math.min(part.byteSize(), data.length - done);
      MemorySegment.copy(MemorySegment.ofArray(data), done, part, 0, count);
      done += count;
    }
  }

  /** Returns the memory at the posted address, which the provider takes to be a real one. */
  MemorySegment unchecked() {
    return Native.at(address, length);
  }
}
