package sun.nio.ch;

import dev.verbena.agent.boot.JdkCalls;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/** Lets the agent make the JDK's package-private system calls. */
public final class VerbenaJdkCalls extends JdkCalls {
  private static final SocketDispatcher KERNEL = new SocketDispatcher();
  private static final Unsafe MEMORY = Unsafe.getUnsafe();
  private static final long INTERRUPT_HOOK = MEMORY.objectFieldOffset(Thread.class, "nioBlocker");

  @Override
  public int read(FileDescriptor fd, long address, int length) throws IOException {
    return KERNEL.read(fd, address, length);
  }

  @Override
  public int write(FileDescriptor fd, long address, int length) throws IOException {
    return KERNEL.write(fd, address, length);
  }

  @Override
  public long writev(FileDescriptor fd, long vectors, int count) throws IOException {
    return KERNEL.writev(fd, vectors, count);
  }

  @Override
  public int available(FileDescriptor fd) throws IOException {
    return Net.available(fd);
  }

  @Override
  public boolean isWritable(FileDescriptor fd) throws IOException {
    return Net.pollNow(fd, Net.POLLOUT) != 0;
  }

  @Override
  public InetSocketAddress localAddress(FileDescriptor fd) throws IOException {
    return Net.localAddress(fd);
  }

  @Override
  public InetSocketAddress peerAddress(FileDescriptor fd) throws IOException {
    return Net.remoteAddress(fd);
  }

  @Override
  public boolean noDelay(FileDescriptor fd) throws IOException {
    return (Boolean) Net.getSocketOption(fd, StandardSocketOptions.TCP_NODELAY);
  }

  @Override
  public void setNoDelay(FileDescriptor fd) throws IOException {
    Net.setSocketOption(fd, StandardSocketOptions.TCP_NODELAY, true);
  }

  @Override
  public void allowAddressReuse(FileDescriptor fd) throws IOException {
    Net.setSocketOption(fd, StandardSocketOptions.SO_REUSEADDR, true);
  }

  @Override
  public void resetOnClose(FileDescriptor fd) throws IOException {
    Net.setSocketOption(fd, StandardSocketOptions.SO_LINGER, 0);
  }

  @Override
  public int epollNow(int epoll, long events, int most) throws IOException {
    return EPoll.wait(epoll, events, most, 0);
  }

  @Override
  public int epollWait(int epoll, long events, int most, int timeoutMs) throws IOException {
    return VerbenaSelectorCalls.wait(epoll, events, most, timeoutMs);
  }

  @Override
  public int epollControl(int epoll, int operation, int fd, int events) {
    return EPoll.ctl(epoll, operation, fd, events);
  }

  @Override
  public int openReadable() throws IOException {
    EventFD event = new EventFD();
    event.set();
    return event.efd();
  }

  @Override
  public int descriptorLimit() {
    return IOUtil.fdLimit();
  }

  @Override
  public @Nullable Object interruptHook() {
    return MEMORY.getReference(Thread.currentThread(), INTERRUPT_HOOK);
  }

  @Override
  public void restoreInterruptHook(@Nullable Object hook) {
    if (hook instanceof Interruptible closer) {
      if (interruptHook() != hook) {
        SharedSecrets.getJavaLangAccess().blockedOn(closer);
      }
      if (Thread.currentThread().isInterrupted()) {
        closer.interrupt(Thread.currentThread());
        closer.postInterrupt();
      }
    }
  }
}
