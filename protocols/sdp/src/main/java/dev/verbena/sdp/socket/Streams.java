package dev.verbena.sdp.socket;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A socket's two streams, made of the calls that differ. */
public final class Streams {
  /** Reads or writes part of an array. */
  public interface Transfer {
    int move(byte[] bytes, int offset, int length) throws IOException;
  }

  /** Says how much can be read without waiting. */
  public interface Level {
    int available() throws IOException;
  }

  private Streams() {}

  public static InputStream input(Transfer read, Level level, Closeable socket) {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return read.move(bytes, offset, length);
      }

      @Override
      public int available() throws IOException {
        return level.available();
      }

      @Override
      public void close() throws IOException {
        socket.close();
      }
    };
  }

  public static OutputStream output(Transfer write, Closeable socket) {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        write.move(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        socket.close();
      }
    };
  }
}
