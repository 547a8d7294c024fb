package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;

/**
 * A reusable buffer for one message of a {@link LocalSocket}, with at most one descriptor. For one
 * thread at a time; sending and receiving allocate nothing.
 */
public final class LocalMessage {
  /** Stands for no descriptor. */
  public static final int NONE = -1;

  /** Stands for a descriptor that was sent but that this process had no room for. */
  public static final int DROPPED = -2;

  // struct msghdr, then one struct iovec, one struct cmsghdr with its data, and the body.
  private static final int IOV = 16;
  private static final int IOV_COUNT = 24;
  private static final int CONTROL = 32;
  private static final int CONTROL_LENGTH = 40;
  private static final int FLAGS = 48;
  private static final int IOVEC = 56;
  private static final int CMSG = 72;
  private static final int CMSG_BYTES = 20;
  private static final int BODY = 96;

  private static final int SOL_SOCKET = 1;
  private static final int SCM_RIGHTS = 1;
  private static final int MSG_CTRUNC = 8;
  private static final int MSG_NOSIGNAL = 0x4000;
  private static final int MSG_CMSG_CLOEXEC = 0x4000_0000;

  private final MemorySegment memory;
  private final MemorySegment body;
  private int descriptor = NONE;

  public LocalMessage(int capacity) {
    memory = Arena.ofAuto().allocate((long) BODY + capacity, 8);
    body = memory.asSlice(BODY);
    memory.set(JAVA_LONG, IOV, memory.address() + IOVEC);
    memory.set(JAVA_LONG, IOV_COUNT, 1);
    memory.set(JAVA_LONG, CONTROL, memory.address() + CMSG);
    memory.set(JAVA_LONG, IOVEC, body.address());
  }

  /** Returns the bytes to send, or those received. They are 8-byte aligned. */
  public MemorySegment body() {
    return body;
  }

  /** Sends the body's first bytes with a descriptor or {@link #NONE}. Negative on failure. */
  public int send(int socket, int length, int descriptor) {
    prepare(Objects.checkIndex(length, body.byteSize() + 1), descriptor == NONE ? 0 : CMSG_BYTES);
    memory.set(JAVA_LONG, CMSG, CMSG_BYTES);
    memory.set(JAVA_INT, CMSG + 8, SOL_SOCKET);
    memory.set(JAVA_INT, CMSG + 12, SCM_RIGHTS);
    memory.set(JAVA_INT, CMSG + 16, descriptor);
    try {
      return (int) Syscall.SENDMSG.call(socket, memory.address(), MSG_NOSIGNAL);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  /** Returns the length received, 0 at the end of the stream, or a negated error number. */
  public int receive(int socket) {
    // Room for exactly one descriptor: the kernel closes any more that a peer sends.
    prepare(body.byteSize(), CMSG_BYTES);
    int length = (int) Syscall.RECVMSG.call(socket, memory.address(), MSG_CMSG_CLOEXEC);
    if (length < 0) {
      descriptor = NONE;
    } else if (memory.get(JAVA_LONG, CONTROL_LENGTH) >= CMSG_BYTES) {
      descriptor = memory.get(JAVA_INT, CMSG + 16);
    } else {
      descriptor = (memory.get(JAVA_INT, FLAGS) & MSG_CTRUNC) != 0 ? DROPPED : NONE;
    }
    return length;
  }

  /** Returns the descriptor just received, which the caller must close, or a negative number. */
  public int descriptor() {
    return descriptor;
  }

  private void prepare(long length, int controlLength) {
    memory.set(JAVA_LONG, IOVEC + 8, length);
    memory.set(JAVA_LONG, CONTROL_LENGTH, controlLength);
  }
}
