package dev.verbena.agent.boot;

import java.io.FileDescriptor;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The JDK's own system calls, undiverted. Only a class of its package can make them. */
public abstract class JdkCalls {
  // Results other than a count, as the JDK has them.
  public static final int EOF = -1;
  public static final int UNAVAILABLE = -2;
  public static final int INTERRUPTED = -3;

  /** Made at first use: it loads the library that reads {@code java.net.preferIPv4Stack}. */
  private static final class Holder {
    static final JdkCalls CALLS = load();

    private static JdkCalls load() {
      try {
        return Class.forName("sun.nio.ch.VerbenaJdkCalls")
            .asSubclass(JdkCalls.class)
            .getConstructor()
            .newInstance();
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("The agent is installed in part", e);
      }
    }
  }

  public static JdkCalls get() {
    return Holder.CALLS;
  }

  public abstract int read(FileDescriptor fd, long address, int length) throws IOException;

  public abstract int write(FileDescriptor fd, long address, int length) throws IOException;

  public abstract long writev(FileDescriptor fd, long vectors, int count) throws IOException;

  public abstract int available(FileDescriptor fd) throws IOException;

  public abstract boolean isWritable(FileDescriptor fd) throws IOException;

  public abstract InetSocketAddress localAddress(FileDescriptor fd) throws IOException;

  public abstract InetSocketAddress peerAddress(FileDescriptor fd) throws IOException;

  public abstract boolean noDelay(FileDescriptor fd) throws IOException;

  public abstract void setNoDelay(FileDescriptor fd) throws IOException;

  public abstract void allowAddressReuse(FileDescriptor fd) throws IOException;

  /** Makes the close of a socket reset its connection. */
  public abstract void resetOnClose(FileDescriptor fd) throws IOException;

  /** Takes the events that an epoll instance has now. */
  public abstract int epollNow(int epoll, long events, int most) throws IOException;

  /** Waits as a selector does for its TCP sockets, those that have moved too. */
  public abstract int epollWait(int epoll, long events, int most, int timeoutMs) throws IOException;

  /** Returns 0, or an error number. */
  public abstract int epollControl(int epoll, int operation, int fd, int events);

  /** Returns a new descriptor that is always readable. */
  public abstract int openReadable() throws IOException;

  public abstract int descriptorLimit();

  /** Returns what closes the channel that this thread is blocking on, at an interrupt. */
  public abstract @Nullable Object interruptHook();

  /** Puts such a hook back, and runs it if the thread has been interrupted. */
  public abstract void restoreInterruptHook(@Nullable Object hook);
}
