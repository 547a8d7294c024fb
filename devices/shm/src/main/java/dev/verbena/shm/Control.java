package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Errno;
import dev.verbena.linux.LocalMessage;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Messages on a connection's socket, which also tells each end at once that the other has died. The
 * first byte of each is its kind.
 */
final class Control {
  /** Only wakes the peer. */
  static final byte NUDGE = 0;

  static final byte REQUEST = 1;
  static final byte ACCEPT = 2;
  static final byte REJECT = 3;
  static final byte REFUSE = 4;
  static final byte GRANT = 5;

  /** Answers a request that this end has no file descriptors for. */
  static final byte NO_DESCRIPTORS = 6;

  // What receive returns when there is no message.
  static final int NOTHING = -1;
  static final int HUNG_UP = -2;

  static final int MAX_MESSAGE = 256;

  private static final ThreadLocal<Control> OWN = ThreadLocal.withInitial(Control::new);

  private final LocalMessage message = new LocalMessage(MAX_MESSAGE);
  private int length;

  private Control() {}

  /** Returns the calling thread's buffer. */
  static Control own() {
    return OWN.get();
  }

  /** Returns 0 or a negated error number. */
  int send(int socket, ByteBuffer bytes, int descriptor) {
    message.body().copyFrom(MemorySegment.ofBuffer(bytes));
    return Math.min(0, message.send(socket, bytes.remaining(), descriptor));
  }

  void sendNoDescriptors(int socket) {
    var _ = send(socket, ByteBuffer.wrap(new byte[] {NO_DESCRIPTORS}), LocalMessage.NONE);
  }

  /** Returns the next message's kind. Then {@link #descriptor} is the caller's to close. */
  int receive(int socket) {
    length = message.receive(socket);
    if (length == -Errno.ECONNRESET) {
      // The peer left something of ours unread. That is said once, ahead of what it sent.
      length = message.receive(socket);
    }
    if (length > 0) {
      return Byte.toUnsignedInt(message.body().get(JAVA_BYTE, 0));
    }
    closeDescriptor();
    return length == -Errno.EAGAIN || length == -Errno.EINTR ? NOTHING : HUNG_UP;
  }

  /** Returns the message received, until the next call. */
  ByteBuffer bytes() {
    return message.body().asSlice(0, length).asByteBuffer();
  }

  /** Returns the descriptor received, or one of {@link LocalMessage}'s negative numbers. */
  int descriptor() {
    return message.descriptor();
  }

  void closeDescriptor() {
    if (descriptor() >= 0) {
      Descriptors.close(descriptor());
    }
  }
}
