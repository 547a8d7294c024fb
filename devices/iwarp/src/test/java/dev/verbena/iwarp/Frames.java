package dev.verbena.iwarp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** iWARP's frames as the RFCs draw them, made and read with none of the device's code. */
public final class Frames {
  private Frames() {}

  public static byte[] write(int key, long address, byte[] data) {
    return frame(
        ByteBuffer.allocate(14).putShort((short) 0xc140).putInt(key).putLong(address), data);
  }

  public static byte[] send(int sequence, byte[] data) {
    return untagged(0x4143, 0, sequence, 0, data);
  }

  public static byte[] read(int sequence, int key, long address, int length) {
    return untagged(
        0x4141,
        1,
        sequence,
        0,
        ByteBuffer.allocate(28)
            .putInt(77)
            .putLong(0)
            .putInt(length)
            .putInt(key)
            .putLong(address)
            .array());
  }

  public static byte[] add(int sequence, int key, long address, long amount) {
    return untagged(
        0x414a,
        1,
        sequence,
        0,
        ByteBuffer.allocate(52)
            .putInt(0)
            .putInt(9)
            .putInt(key)
            .putLong(address)
            .putLong(amount)
            .putLong(0)
            .putLong(0)
            .putLong(-1)
            .array());
  }

  public static byte[] untagged(int control, int queue, int sequence, int offset, byte[] data) {
    return frame(
        ByteBuffer.allocate(18)
            .putShort((short) control)
            .putInt(0)
            .putInt(queue)
            .putInt(sequence)
            .putInt(offset),
        data);
  }

  /** Returns MPA's request, of revision 1, with the CRC on. */
  public static byte[] request() {
    return join("MPA ID Req Frame".getBytes(US_ASCII), new byte[] {0x40, 1, 0, 0});
  }

  public static byte[] join(byte[]... parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    Stream.of(parts).forEach(all::writeBytes);
    return all.toByteArray();
  }

  /** Returns the layer, type and code of the Terminate in a stream, or -1 if it has none. */
  public static int terminateIn(byte[] stream) {
    for (ByteBuffer rest = ByteBuffer.wrap(stream); rest.hasRemaining(); ) {
      int at = rest.position();
      if (rest.getChar(at + 2) == 0x4147 && rest.getInt(at + 8) == 2) {
        return rest.getChar(at + 20);
      }
      rest.position(at + ((2 + rest.getChar(at) + 3) & ~3) + 4);
    }
    return -1;
  }

  private static byte[] frame(ByteBuffer header, byte[] data) {
    int length = header.capacity() + data.length;
    int covered = (2 + length + 3) & ~3;
    ByteBuffer frame =
        ByteBuffer.allocate(covered + 4).putShort((short) length).put(header.flip()).put(data);
    CRC32C crc = new CRC32C();
    crc.update(frame.array(), 0, covered);
    return frame.order(ByteOrder.LITTLE_ENDIAN).putInt(covered, (int) crc.getValue()).array();
  }
}
