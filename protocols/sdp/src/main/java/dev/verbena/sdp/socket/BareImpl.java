package dev.verbena.sdp.socket;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.SocketOptions;
import java.net.StandardSocketOptions;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NetworkChannel;
import java.util.Map;
import java.util.Set;

/**
 * A socket that has options and does nothing else. It turns the numbered options into named ones.
 */
public abstract class BareImpl extends SocketImpl {
  private static final Map<Integer, SocketOption<?>> NAMED =
      Map.of(
          SocketOptions.TCP_NODELAY, StandardSocketOptions.TCP_NODELAY,
          SocketOptions.SO_REUSEADDR, StandardSocketOptions.SO_REUSEADDR,
          SocketOptions.SO_REUSEPORT, StandardSocketOptions.SO_REUSEPORT,
          SocketOptions.SO_KEEPALIVE, StandardSocketOptions.SO_KEEPALIVE,
          SocketOptions.SO_LINGER, StandardSocketOptions.SO_LINGER,
          SocketOptions.SO_SNDBUF, StandardSocketOptions.SO_SNDBUF,
          SocketOptions.SO_RCVBUF, StandardSocketOptions.SO_RCVBUF,
          SocketOptions.IP_TOS, StandardSocketOptions.IP_TOS);

  private volatile int timeoutMs;
  private volatile boolean urgentInline;

  protected BareImpl() {}

  /** Returns one whose options are a channel's. */
  public static BareImpl of(NetworkChannel channel) {
    return new BareImpl() {
      @Override
      protected <T> void setOption(SocketOption<T> name, T value) throws IOException {
        channel.setOption(name, value);
      }

      @Override
      protected <T> T getOption(SocketOption<T> name) throws IOException {
        return channel.getOption(name);
      }

      @Override
      protected Set<SocketOption<?>> supportedOptions() {
        return channel.supportedOptions();
      }
    };
  }

  /** Returns {@code SO_TIMEOUT}. */
  public final int timeoutMs() {
    return timeoutMs;
  }

  @Override
  @SuppressWarnings("unchecked") // The socket has given each number a value of its option's type.
  public void setOption(int number, Object value) throws SocketException {
    try {
      switch (number) {
        case SO_TIMEOUT -> timeoutMs = (Integer) value;
        case SO_OOBINLINE -> urgentInline = (Boolean) value;
        default ->
            setOption(
                (SocketOption<Object>) named(number),
                (number == SO_LINGER && value instanceof Boolean) ? -1 : value);
      }
    } catch (IOException e) {
      throw asSocketException(e);
    }
  }

  @Override
  public Object getOption(int number) throws SocketException {
    try {
      return switch (number) {
        case SO_TIMEOUT -> timeoutMs;
        case SO_OOBINLINE -> urgentInline;
        case SO_BINDADDR -> boundAddress();
        default -> getOption(named(number));
      };
    } catch (IOException e) {
      throw asSocketException(e);
    }
  }

  protected InetAddress boundAddress() {
    return new InetSocketAddress(0).getAddress();
  }

  @Override
  protected void create(boolean stream) throws IOException {
    if (!stream) {
      throw unsupported();
    }
  }

  @Override
  protected final void connect(String host, int port) throws IOException {
    connect(InetAddress.getByName(host), port);
  }

  @Override
  protected final void connect(InetAddress host, int port) throws IOException {
    connect(new InetSocketAddress(host, port), 0);
  }

  @Override
  protected void connect(SocketAddress remote, int timeout) throws IOException {
    throw unsupported();
  }

  @Override
  protected void bind(InetAddress host, int port) throws IOException {
    throw unsupported();
  }

  @Override
  protected void listen(int backlog) throws IOException {
    throw unsupported();
  }

  @Override
  protected void accept(SocketImpl into) throws IOException {
    throw unsupported();
  }

  @Override
  protected InputStream getInputStream() throws IOException {
    throw unsupported();
  }

  @Override
  protected OutputStream getOutputStream() throws IOException {
    throw unsupported();
  }

  @Override
  protected int available() throws IOException {
    throw unsupported();
  }

  @Override
  protected void sendUrgentData(int data) throws IOException {
    throw new SocketException("Urgent data not supported");
  }

  @Override
  protected void close() throws IOException {}

  private static SocketOption<?> named(int number) throws SocketException {
    SocketOption<?> option = NAMED.get(number);
    if (option == null) {
      throw new SocketException("Unknown option " + number);
    }
    return option;
  }

  private static SocketException asSocketException(IOException e) {
    return e instanceof SocketException same
        ? same
        : new SocketException(
            e instanceof ClosedChannelException ? "Socket is closed" : e.getMessage(), e);
  }

  private static SocketException unsupported() {
    return new SocketException("This kind of socket cannot do that");
  }

  /**
   * Passes on a failure of the JDK's socket inside. That one closes itself when a virtual thread is
   * interrupted, and the socket outside does the same only on an interrupted transfer.
   */
  static IOException fromInside(SocketException failure) {
    Thread thread = Thread.currentThread();
    return thread.isVirtual() && thread.isInterrupted() ? new InterruptedIOException() : failure;
  }
}
