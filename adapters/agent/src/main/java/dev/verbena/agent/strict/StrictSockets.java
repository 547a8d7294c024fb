package dev.verbena.agent.strict;

import dev.verbena.agent.boot.StrictCalls;
import dev.verbena.sdp.socket.SdpServerSocketImpl;
import dev.verbena.sdp.socket.SdpSocketImpl;
import dev.verbena.sdp.stream.Policy;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketImpl;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives a socket SDP's implementation once a strict rule covers it. Any other keeps the JDK's. So
 * does one that names a proxy, and one with the program's own implementation keeps that.
 */
final class StrictSockets extends StrictCalls {
  private final Policy policy;
  private final Class<?> platformImpl = Class.forName("sun.nio.ch.NioSocketImpl", false, null);
  private final Class<?> socksImpl = Class.forName("java.net.SocksSocketImpl", false, null);
  private final Field namedProxy = field(socksImpl, "server");
  private final Field clientImpl = field(Socket.class, "impl");
  private final Field clientState = field(Socket.class, "state");
  private final Field clientLock = field(Socket.class, "socketLock");
  private final Field serverImpl = field(ServerSocket.class, "impl");
  private final Field serverCreated = field(ServerSocket.class, "created");
  private final Field serverLock = field(ServerSocket.class, "socketLock");

  /** Rules go by what a client asked for, and the kernel has forgotten a port of 0. */
  private final Map<Object, InetSocketAddress> askedToBind =
      Collections.synchronizedMap(new WeakHashMap<>());

  private StrictSockets(Policy policy) throws ReflectiveOperationException {
    this.policy = policy;
  }

  static void install(Policy policy) throws ReflectiveOperationException {
    StrictCalls.install(new StrictSockets(policy));
  }

  @Override
  protected void beforeBind(Socket socket, @Nullable SocketAddress local) {
    if (!socket.isBound() && isOfJdk(socket) && orAny(local) instanceof InetSocketAddress asked) {
      askedToBind.put(lockOf(socket), asked);
    }
  }

  @Override
  protected void beforeConnect(Socket socket, @Nullable SocketAddress peer) throws IOException {
    if (peer instanceof InetSocketAddress && !socket.isConnected() && isOfJdk(socket)) {
      InetSocketAddress asked = socket.isBound() ? askedToBind.get(lockOf(socket)) : null;
      if (policy.connectsWithSdp(asked, Policy.target(peer))) {
        convert(socket, asked);
      }
    }
  }

  @Override
  protected void beforeListen(ServerSocket server, @Nullable SocketAddress local)
      throws IOException {
    if (get(serverImpl, server) instanceof SocketImpl impl
        && platformImpl.isInstance(impl)
        && !server.isBound()
        && orAny(local) instanceof InetSocketAddress asked
        && policy.listensWithSdp(asked)) {
      synchronized (Objects.requireNonNull(get(serverLock, server))) {
        // This makes the kernel's socket, or throws if it is closed.
        var _ = server.getSoTimeout();
        ServerSocket inside = new ServerSocket(impl) {};
        set(serverCreated, inside, true);
        set(serverImpl, server, SdpServerSocketImpl.around(inside, policy));
      }
    }
  }

  @Override
  protected void beforeAccept(ServerSocket server, Socket into) throws IOException {
    if (!(get(serverImpl, server) instanceof SdpServerSocketImpl)) {
      return;
    } else if (get(clientImpl, into) == null) {
      set(clientImpl, into, new SdpSocketImpl(policy));
    } else if (isOfJdk(into)) {
      convert(into, null);
    }
  }

  /** Moves the JDK's implementation, with its options and its port, into SDP's. */
  private void convert(Socket socket, @Nullable InetSocketAddress asked) throws IOException {
    synchronized (lockOf(socket)) {
      // This makes the kernel's socket, or throws if it is closed.
      var _ = socket.getSoTimeout();
      Socket inside = new Socket((SocketImpl) get(clientImpl, socket)) {};
      set(clientState, inside, get(clientState, socket));
      set(clientImpl, socket, SdpSocketImpl.around(inside, asked, policy));
    }
  }

  private boolean isOfJdk(Socket socket) {
    Object impl = get(clientImpl, socket);
    return impl != null
        && (platformImpl.isInstance(impl)
            || (socksImpl.isInstance(impl) && get(namedProxy, impl) == null));
  }

  /** It also stands for the socket as a key, since a subclass may have its own {@code equals}. */
  private Object lockOf(Socket socket) {
    return Objects.requireNonNull(get(clientLock, socket));
  }

  private static SocketAddress orAny(@Nullable SocketAddress local) {
    return local == null ? new InetSocketAddress(0) : local;
  }

  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static @Nullable Object get(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new LinkageError(field.toString(), e);
    }
  }

  private static void set(Field field, Object owner, @Nullable Object value) {
    try {
      field.set(owner, value);
    } catch (IllegalAccessException e) {
      throw new LinkageError(field.toString(), e);
    }
  }
}
