package dev.verbena.cli.rping;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.foreign.MemorySegment;

/** The data of a ping: a C string of its number and a run of letters that moves on each time. */
final class PingText {
  /** Room for the longest heading and the final zero, as in librdmacm's rping. */
  static final int LEAST_SIZE = 26;

  static final int MOST_SIZE = 65535;

  private static final int LETTERS = 'z' - 'A' + 1;

  private PingText() {}

  static void fill(MemorySegment buffer, long ping) {
    byte[] text = new byte[(int) buffer.byteSize()];
    byte[] heading = ("rdma-ping-" + (int) ping + ": ").getBytes(US_ASCII);
    System.arraycopy(heading, 0, text, 0, heading.length);
    for (int i = heading.length; i < text.length - 1; i++) {
      text[i] = (byte) ('A' + (ping + i - heading.length) % LETTERS);
    }
    buffer.copyFrom(MemorySegment.ofArray(text));
  }

  /** Returns the length of the string with its zero, or of the buffer if it has none. */
  static long length(MemorySegment buffer) {
    for (long i = 0; i < buffer.byteSize(); i++) {
      if (buffer.get(JAVA_BYTE, i) == 0) {
        return i + 1;
      }
    }
    return buffer.byteSize();
  }

  /** Returns the string, with nothing in it that could steer a terminal. */
  static String printable(MemorySegment buffer) {
    String text = new String(buffer.asSlice(0, length(buffer)).toArray(JAVA_BYTE), US_ASCII);
    return text.replace("\0", "").replaceAll("[^ -~]", "?");
  }
}
