package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Objects;

/**
 * Ranges of native memory that one {@code sendmsg} or {@code recvmsg} moves on a stream socket,
 * without waiting. For one thread at a time; allocates nothing unless a call fails.
 */
public final class IoVector {
  /** Ranges may lie in this many segments. */
  private static final int MOST_SEGMENTS = 4;

  private static final int HEADER_BYTES = 56;
  private static final int HEADER_VECTOR = 16;
  private static final int HEADER_COUNT = 24;
  private static final int RANGE_BYTES = 16;
  private static final long MSG_DONTWAIT = 0x40;
  private static final long MSG_NOSIGNAL = 0x4000;

  /**
   * The segments follow the system call's own arguments. The kernel ignores them, but the JDK keeps
   * their arenas open during the call, and refuses the call if one has closed.
   */
  private static final FunctionDescriptor CALL =
      FunctionDescriptor.of(
          JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS, ADDRESS, ADDRESS,
          ADDRESS);

  private static final MethodHandle PLAIN = Syscall.link(CALL);

  private static final MethodHandle NOTING =
      Syscall.link(CALL, Linker.Option.captureCallState("errno"));

  private final MemorySegment message;
  private final MemorySegment[] segments = new MemorySegment[MOST_SEGMENTS];
  private final int capacity;
  private int segmentCount;
  private int count;
  private boolean full;

  public IoVector(int capacity) {
    this.capacity = capacity;
    message = Arena.ofAuto().allocate(HEADER_BYTES + (long) capacity * RANGE_BYTES, Long.BYTES);
    message.set(JAVA_LONG, HEADER_VECTOR, message.address() + HEADER_BYTES);
    clear();
    // A call that fails links all that any call needs, so that no transfer waits for that.
    var _ = send(-1);
  }

  /** Adds a range. Once one does not fit, it and all after it are left out. */
  public void add(MemorySegment memory, long offset, long length) {
    Objects.checkFromIndexSize(offset, length, memory.byteSize());
    full = full || count == capacity || !hold(memory);
    if (!full) {
      long at = HEADER_BYTES + (long) count++ * RANGE_BYTES;
      message.set(JAVA_LONG, at, memory.address() + offset);
      message.set(JAVA_LONG, at + Long.BYTES, length);
    }
  }

  /** Forgets the ranges. */
  public void clear() {
    Arrays.fill(segments, MemorySegment.NULL);
    segmentCount = 0;
    count = 0;
    full = false;
  }

  /**
   * Returns how many bytes the socket took, or a negated error number.
   *
   * @throws IllegalStateException if a segment's arena has closed
   */
  public long send(int fd) {
    return call(Syscall.SENDMSG, fd);
  }

  /** As {@link #send}, but fills the ranges, and returns 0 at the end of the stream. */
  public long receive(int fd) {
    for (int i = 0; i < segmentCount; i++) {
      if (segments[i].isReadOnly()) {
        throw new IllegalArgumentException("Cannot receive into read-only memory");
      }
    }
    return call(Syscall.RECVMSG, fd);
  }

  private boolean hold(MemorySegment memory) {
    for (int i = 0; i < segmentCount; i++) {
      if (segments[i] == memory) {
        return true;
      }
    }
    if (segmentCount == MOST_SEGMENTS) {
      return false;
    }
    segments[segmentCount++] = memory;
    return true;
  }

  private long call(Syscall call, long fd) {
    message.set(JAVA_LONG, HEADER_COUNT, count);
    long flags = MSG_DONTWAIT | MSG_NOSIGNAL;
    long address = message.address();
    MemorySegment[] held = segments;
    try {
      long result =
          (long)
              PLAIN.invokeExact(
                  call.number, fd, address, flags, held[0], held[1], held[2], held[3]);
      if (result != -1) {
        return result;
      } else if (Syscall.likelyErrno() == Errno.EAGAIN) {
        return -Errno.EAGAIN;
      }
      // That number is only a hint, and a connection must not end on a wrong one.
      MemorySegment state = Syscall.callState();
      result =
          (long)
              NOTING.invokeExact(
                  state, call.number, fd, address, flags, held[0], held[1], held[2], held[3]);
      return result == -1 ? -Syscall.errnoOf(state) : result;
    } catch (RuntimeException refused) {
      throw refused;
    } catch (Throwable thrown) {
      throw Syscall.unexpected(thrown);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
