package dev.verbena.iwarp.engine;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** The last frames of a connection. */
final class FinalFrames {
  private FinalFrames() {}

  /**
   * Stages them.
   *
   * @param reason null for a plain disconnect
   * @param quote the length and headers of the frame that was refused, if any
   */
  static void stage(
      Framer framer, PeerState peer, long ran, @Nullable Terminate reason, byte[] quote) {
    if (peer.isVerbena) {
      long code = reason == null ? ControlMessage.ORDERLY : reason.code;
      framer.control(ControlMessage.END, code << ControlMessage.COUNT_BITS | ran);
      if (framer.isInRun()) {
        // The peer reads whatever follows a header here into a region.
        framer.dropTrailer();
        return;
      }
    }
    if (reason != null) {
      int word = reason.code << 16;
      word |= quote.length > 0 ? Terminate.HAS_LENGTH | Terminate.HAS_DDP_HEADER : 0;
      word |= quote.length > Header.UNTAGGED_BYTES ? Terminate.HAS_READ_REQUEST : 0;
      int length = Integer.BYTES + quote.length;
      long at = framer.begin(Rdmap.TERMINATE, 1, length);
      framer.memory().set(StagingBuffer.INT, at, word);
      MemorySegment.copy(
          quote, 0, framer.memory(), ValueLayout.JAVA_BYTE, at + Integer.BYTES, quote.length);
      framer.end(length);
    }
  }
}
