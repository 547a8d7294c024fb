package dev.verbena.cli.transport;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads a {@link Capture}, a message at a time. */
final class CaptureReader implements Closeable {
  record Message(boolean fromClient, MemorySegment bytes) {}

  private final Path path;
  private final InputStream file;
  private long packets;

  CaptureReader(Path path) throws IOException {
    this.path = path;
    file = new BufferedInputStream(Files.newInputStream(path), 1 << 16);
    ByteBuffer header = little(Capture.FILE_HEADER);
    if (header.limit() < Capture.FILE_HEADER
        || header.getInt(0) != Capture.MAGIC
        || header.getInt(20) != Capture.RAW_IP) {
      file.close();
      throw new IOException(
          path
              + " is not a capture of rmitm's.\nMake one with 'verbena rmitm', and keep it in the pcap format.");
    }
  }

  /** Returns the next message, or null at the end. */
  @Nullable Message next() throws IOException {
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    for (boolean first = true; ; first = false) {
      ByteBuffer record = little(Capture.RECORD_HEADER);
      if (first && record.limit() == 0) {
        return null;
      }
      packets++;
      require(record.limit() == Capture.RECORD_HEADER, "is cut short");
      int size = record.getInt(8);
      require(
          size >= Capture.HEADERS + Capture.CRC && size <= Capture.LARGEST_PACKET,
          "has a length that rmitm never writes");
      byte[] bytes = file.readNBytes(size);
      require(bytes.length == size, "is cut short");
      ByteBuffer packet = ByteBuffer.wrap(bytes);
      int word = packet.getInt(Capture.TRANSPORT_AT);
      int opcode = word >>> 24;
      int length = size - Capture.HEADERS - Capture.CRC - ((word >> 20) & 3);
      boolean last = opcode == (first ? Capture.ONLY : Capture.LAST);
      require(
          length >= 0 && (last || opcode == (first ? Capture.FIRST : Capture.MIDDLE)),
          "is not the next part of a message");
      require(message.size() + length <= PeerSetup.LARGEST, "makes a message of over 1 MiB");
      message.write(bytes, Capture.HEADERS, length);
      if (last) {
        return new Message(
            packet.getInt(12) == Capture.CLIENT, MemorySegment.ofArray(message.toByteArray()));
      }
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private ByteBuffer little(int size) throws IOException {
    return ByteBuffer.wrap(file.readNBytes(size)).order(ByteOrder.LITTLE_ENDIAN);
  }

  private void require(boolean holds, String fault) throws IOException {
    if (!holds) {
      throw new IOException(
          "Packet "
              + packets
              + " of "
              + path
              + " "
              + fault
              + ".\nRecord it again with 'verbena rmitm'.");
    }
  }
}
