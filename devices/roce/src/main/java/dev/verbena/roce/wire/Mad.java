package dev.verbena.roce.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A management datagram of the connection manager's class (IBTA volume 1, 13.4.2 and 12.6). */
public final class Mad {
  public static final int BYTES = 256;
  public static final int QUEUE_PAIR = 1;
  public static final int QUEUE_KEY = 0x8001_0000;

  private static final int HEADER_BYTES = 24;

  /** Base version 1, the connection manager's class, class version 2, the method Send. */
  private static final int KIND = 0x01_07_02_03;

  private final ByteBuffer bytes;
  private boolean crcIsExact = true;

  /** Starts a message whose body is all zeros. */
  public Mad(int attribute, long transaction) {
    bytes =
        ByteBuffer.allocate(BYTES)
            .putInt(0, KIND)
            .putLong(8, transaction)
            .putShort(16, (short) attribute);
  }

  private Mad(byte[] received) {
    bytes = ByteBuffer.wrap(received);
  }

  /** Copies the message out of a packet, or returns null if the packet holds none. */
  public static @Nullable Mad from(Packet packet) {
    if (packet.opcode() != Opcode.DATAGRAM
        || packet.queueKey() != QUEUE_KEY
        || packet.payloadLength() != BYTES) {
      return null;
    }
    Mad mad = new Mad(packet.memory().asSlice(packet.payloadOffset(), BYTES).toArray(JAVA_BYTE));
    mad.crcIsExact = packet.crcIsExact();
    return mad.bytes.getInt(0) == KIND ? mad : null;
  }

  /** Fills in a datagram that was started with {@link #BYTES} of payload. */
  public void writeTo(Packet packet) {
    packet.setDatagram(QUEUE_KEY, QUEUE_PAIR);
    MemorySegment.copy(bytes.array(), 0, packet.memory(), JAVA_BYTE, packet.payloadOffset(), BYTES);
  }

  /** Returns the kind of message. */
  public int attribute() {
    return Short.toUnsignedInt(bytes.getShort(16));
  }

  public long transaction() {
    return bytes.getLong(8);
  }

  /** Returns what {@link Packet#crcIsExact} said of its packet. */
  public boolean crcIsExact() {
    return crcIsExact;
  }

  /** Returns a view of the 232 bytes after the header, where the specification's offsets count. */
  public ByteBuffer body() {
    return bytes.slice(HEADER_BYTES, BYTES - HEADER_BYTES);
  }
}
