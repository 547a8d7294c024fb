package dev.verbena.cli.transport;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** Writes a {@link Capture}. The file is whole after each message. */
final class CaptureWriter implements Closeable {
  private final OutputStream file;
  private final int[] sequences = new int[2];

  CaptureWriter(Path path) throws IOException {
    if (Files.isRegularFile(path) && Files.size(path) > Capture.FILE_HEADER) {
      throw new IOException(
          path + " has something in it already.\nName another file with -f, or remove it.");
    }
    file = new BufferedOutputStream(Files.newOutputStream(path), 1 << 16);
    file.write(
        little(Capture.FILE_HEADER)
            .putInt(Capture.MAGIC)
            .putShort((short) 2)
            .putShort((short) 4)
            .putLong(0)
            .putInt(Capture.LARGEST_PACKET)
            .putInt(Capture.RAW_IP)
            .array());
    file.flush();
  }

  synchronized void write(boolean fromClient, byte[] message, Instant time) throws IOException {
    int at = 0;
    do {
      int length = Math.min(Capture.MTU, message.length - at);
      boolean last = at + length == message.length;
      int opcode =
          at == 0 ? (last ? Capture.ONLY : Capture.FIRST) : (last ? Capture.LAST : Capture.MIDDLE);
      byte[] packet = packet(fromClient, opcode, length);
      System.arraycopy(message, at, packet, Capture.HEADERS, length);
      file.write(
          little(Capture.RECORD_HEADER)
              .putInt((int) time.getEpochSecond())
              .putInt(time.getNano() / 1000)
              .putInt(packet.length)
              .putInt(packet.length)
              .array());
      file.write(packet);
      at += length;
    } while (at < message.length);
    file.flush();
  }

  @Override
  public synchronized void close() throws IOException {
    file.close();
  }

  /** Returns a packet with its headers. The checksums stay zero: it was never on a wire. */
  private byte[] packet(boolean fromClient, int opcode, int length) {
    int pad = -length & 3;
    int size = Capture.HEADERS + length + pad + Capture.CRC;
    int side = fromClient ? 0 : 1;
    ByteBuffer packet = ByteBuffer.allocate(size);
    packet.putInt(0x4500_0000 | size).putInt(0x4000).putInt(0x4011_0000);
    packet
        .putInt(fromClient ? Capture.CLIENT : Capture.SERVER)
        .putInt(fromClient ? Capture.SERVER : Capture.CLIENT);
    packet.putInt(Capture.UDP_PORT << 16 | Capture.UDP_PORT).putInt((size - 20) << 16);
    packet
        .putInt(opcode << 24 | pad << 20 | 0xffff)
        .putInt(0x10 + side)
        .putInt(sequences[side]++ & 0xff_ffff);
    return packet.array();
  }

  private static ByteBuffer little(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }
}
