package dev.verbena.transport.messenger;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.transport.Buffer;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The managed mode's wire format, which is little-endian. Each end greets the other in its private
 * data, with a magic number (4), the version (4) and its limit (4). A frame starts with its type
 * (4) and a number (4):
 *
 * <ul>
 *   <li>{@code SMALL}: the message follows.
 *   <li>{@code LARGE}: the number is the length; the key (4), padding (4) and address (8) follow.
 *   <li>{@code CREDIT}: the number counts the messages consumed so far, and wraps.
 * </ul>
 */
public final class Frames {
  public static final int SMALL = 1;
  public static final int LARGE = 2;
  public static final int CREDIT = 3;

  public static final int HEADER = 8;
  public static final int LARGE_BYTES = 24;
  public static final int MAX_SMALL = 8192;

  /** How many messages may be sent and not yet consumed. */
  public static final int WINDOW = 16;

  /** Each credit but the first answers a message, so there is at most a window of those too. */
  public static final int RECEIVES = 2 * WINDOW + 1;

  /** A window of messages, a credit and a read. */
  public static final int SENDS = WINDOW + 2;

  private static final int NUMBER = 4;
  private static final int KEY = 8;
  private static final int ADDRESS = 16;
  private static final int MAGIC = 0x4d425256;
  private static final int VERSION = 1;
  private static final int GREETING = 12;
  private static final ValueLayout.OfInt INT =
      JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private Frames() {}

  public static byte[] greeting(int limit) {
    ByteBuffer bytes = ByteBuffer.allocate(GREETING).order(ByteOrder.LITTLE_ENDIAN);
    return bytes.putInt(MAGIC).putInt(VERSION).putInt(limit).array();
  }

  /** Returns the limit in a greeting, or a negative number if it is not one. */
  public static int limit(byte[] greeting) {
    ByteBuffer bytes = ByteBuffer.wrap(greeting).order(ByteOrder.LITTLE_ENDIAN);
    boolean ours =
        greeting.length >= GREETING && bytes.getInt() == MAGIC && bytes.getInt() == VERSION;
    return ours ? bytes.getInt() : -1;
  }

  public static Buffer write(Buffer frame, int type, int number, long length) {
    frame.memory().set(INT, 0, type);
    frame.memory().set(INT, NUMBER, number);
    return frame.length(length);
  }

  static void writeLarge(Buffer frame, int length, long address, int key) {
    write(frame, LARGE, length, LARGE_BYTES);
    frame.memory().set(INT, KEY, key);
    frame.memory().set(LONG, ADDRESS, address);
  }

  /** Returns the type, or 0 if the frame is too short to have one. */
  public static int type(Buffer frame) {
    return frame.length() < HEADER ? 0 : frame.memory().get(INT, 0);
  }

  public static int number(Buffer frame) {
    return frame.memory().get(INT, NUMBER);
  }

  static int key(Buffer frame) {
    return frame.memory().get(INT, KEY);
  }

  static long address(Buffer frame) {
    return frame.memory().get(LONG, ADDRESS);
  }
}
