package dev.verbena.agent.strict;

import static dev.verbena.agent.boot.JdkCalls.INTERRUPTED;
import static dev.verbena.agent.boot.JdkCalls.UNAVAILABLE;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.ring.Cursor;
import dev.verbena.sdp.stream.Pollable;
import dev.verbena.sdp.stream.SdpStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;

/**
 * The system calls that move bytes, on an SDP stream. One thread reads at a time, and one writes. A
 * sleep on the iwarp device takes the place of a thread's interrupt hook, so each wait restores it.
 */
final class StreamCalls {
  private static final JdkCalls JDK = JdkCalls.get();
  private static final Unsafe MEMORY = Unsafe.getUnsafe();
  private static final long BUFFER_ADDRESS = MEMORY.objectFieldOffset(Buffer.class, "address");

  final SdpStream stream;

  // Each is pointed at the memory of the call under way.
  private final ByteBuffer target = newView();
  private final ByteBuffer source = newView();
  private final Cursor targets = new Cursor();
  private final Cursor sources = new Cursor();

  StreamCalls(SdpStream stream, boolean ofChannel) {
    this.stream = stream;
    if (ofChannel) {
      stream.makeInterruptible();
    }
  }

  long read(long address, int length, boolean blocking) throws IOException {
    point(target, address, length);
    if (!blocking) {
      int count = stream.tryRead(target);
      return count == 0 ? UNAVAILABLE : count;
    }
    Object hook = JDK.interruptHook();
    try {
      return stream.read(target, Pollable.FOREVER);
    } catch (InterruptedIOException _) {
      return target.position() > 0 ? target.position() : INTERRUPTED;
    } finally {
      JDK.restoreInterruptHook(hook);
    }
  }

  long write(long address, int length, boolean blocking) throws IOException {
    return write(address, length, blocking, false, 0);
  }

  /** As in the kernel, a failure after some of a call's bytes is left for the next call. */
  private long write(long address, int length, boolean blocking, boolean more, long before)
      throws IOException {
    point(source, address, length);
    Object hook = blocking ? JDK.interruptHook() : null;
    try {
      if (blocking) {
        stream.write(source, more);
      } else if (stream.tryWrite(source, more) == 0) {
        return UNAVAILABLE;
      }
    } catch (InterruptedIOException _) {
      return source.position() > 0 ? source.position() : INTERRUPTED;
    } catch (SocketException e) {
      if (before + source.position() == 0) {
        throw e;
      }
    } finally {
      JDK.restoreInterruptHook(hook);
    }
    return source.position();
  }

  long readv(long vectors, int count, boolean blocking) throws IOException {
    long total = 0;
    for (Cursor at = targets.ofVectors(vectors, count); at.remaining > 0; at.skip(at.length)) {
      int length = (int) at.length;
      long result;
      try {
        result = read(at.address, length, blocking && total == 0);
      } catch (SocketException e) {
        if (total == 0) {
          throw e;
        }
        break;
      }
      if (result < length) {
        return sum(total, result);
      }
      total += result;
    }
    return total;
  }

  long writev(long vectors, int count, boolean blocking) throws IOException {
    long total = 0;
    for (Cursor at = sources.ofVectors(vectors, count); at.remaining > 0; at.skip(at.length)) {
      int length = (int) at.length;
      long result = write(at.address, length, blocking, at.remaining > length, total);
      if (result < length) {
        return sum(total, result);
      }
      total += result;
    }
    return total;
  }

  void await(int event, long timeoutNs) {
    Object hook = JDK.interruptHook();
    try {
      stream.events().await(event, timeoutNs);
    } catch (InterruptedIOException _) {
      // The JDK looks at the interrupt itself.
    } finally {
      JDK.restoreInterruptHook(hook);
    }
  }

  private static long sum(long total, long lastResult) {
    return total == 0 ? lastResult : total + Math.max(0, lastResult);
  }

  private static ByteBuffer newView() {
    return SharedSecrets.getJavaNioAccess().newDirectByteBuffer(0, Integer.MAX_VALUE, null, null);
  }

  private static void point(ByteBuffer view, long address, int length) {
    MEMORY.putLong(view, BUFFER_ADDRESS, address);
    view.limit(length).position(0);
  }
}
