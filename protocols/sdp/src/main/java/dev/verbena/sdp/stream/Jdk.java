package dev.verbena.sdp.stream;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketImpl;
import java.nio.channels.spi.SelectorProvider;
import java.util.Objects;

/**
 * Makes the JDK's own TCP sockets. Once the agent has put ours in their place, that takes two of
 * the JDK's internals, which the agent opens to this class.
 */
public final class Jdk {
  private static final int FRAMES_TO_CONSTRUCTOR = 8;

  private static volatile boolean displaced;

  private Jdk() {}

  /** Says that the usual ways to make a socket now lead to ours. */
  public static void displace() {
    displaced = true;
    // What a later JDK has moved must fail now, and not in the middle of the program.
    Objects.requireNonNull(provider());
    Objects.requireNonNull(clientImpl());
  }

  /** Returns the provider of TCP channels. */
  public static SelectorProvider provider() {
    if (!displaced) {
      return SelectorProvider.provider();
    }
    try {
      return (SelectorProvider)
          Class.forName("sun.nio.ch.DefaultSelectorProvider").getMethod("get").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  /**
   * Makes an unconnected socket. It follows the JVM's proxy settings, unless it is for the inside
   * of a {@code new Socket(Proxy.NO_PROXY)}.
   */
  public static Socket socket() {
    try {
      return displaced
          ? new Socket(isForNoProxy() ? platformImpl(false) : clientImpl()) {}
          : new Socket();
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes an unbound server socket. */
  public static ServerSocket serverSocket() {
    try {
      return displaced ? new ServerSocket(platformImpl(true)) {} : new ServerSocket();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A socket factory is told nothing, so only its caller shows which constructor has asked. */
  private static boolean isForNoProxy() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames -> frames.limit(FRAMES_TO_CONSTRUCTOR).anyMatch(Jdk::takesProxy));
  }

  private static boolean takesProxy(StackWalker.StackFrame frame) {
    return frame.getDeclaringClass() == Socket.class
        && frame.getDescriptor().equals("(Ljava/net/Proxy;)V");
  }

  private static SocketImpl clientImpl() {
    try {
      Constructor<?> socks =
          Class.forName("java.net.SocksSocketImpl").getDeclaredConstructor(SocketImpl.class);
      socks.setAccessible(true);
      return (SocketImpl) socks.newInstance(platformImpl(false));
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  private static SocketImpl platformImpl(boolean server) {
    try {
      Method factory =
          SocketImpl.class.getDeclaredMethod("createPlatformSocketImpl", boolean.class);
      factory.setAccessible(true);
      return (SocketImpl) factory.invoke(null, server);
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  private static LinkageError unsupported(ReflectiveOperationException e) {
    return new LinkageError(
        "The SDP agent cannot reach the TCP sockets of Java %s. Use Java 25, or a newer verbena."
            .formatted(Runtime.version()),
        e);
  }
}
