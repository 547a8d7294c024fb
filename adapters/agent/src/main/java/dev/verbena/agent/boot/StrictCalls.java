package dev.verbena.agent.boot;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the JDK's blocking sockets call first under strict rules. No argument is checked yet. */
public abstract class StrictCalls {
  private static volatile @Nullable StrictCalls installed;

  public static void install(StrictCalls calls) {
    installed = calls;
  }

  public static void bind(Socket socket, @Nullable SocketAddress local) {
    get().beforeBind(socket, local);
  }

  public static void connect(Socket socket, @Nullable SocketAddress peer) throws IOException {
    get().beforeConnect(socket, peer);
  }

  public static void bind(ServerSocket server, @Nullable SocketAddress local) throws IOException {
    get().beforeListen(server, local);
  }

  public static void implAccept(ServerSocket server, Socket into) throws IOException {
    get().beforeAccept(server, into);
  }

  protected abstract void beforeBind(Socket socket, @Nullable SocketAddress local);

  protected abstract void beforeConnect(Socket socket, @Nullable SocketAddress peer)
      throws IOException;

  protected abstract void beforeListen(ServerSocket server, @Nullable SocketAddress local)
      throws IOException;

  protected abstract void beforeAccept(ServerSocket server, Socket into) throws IOException;

  private static StrictCalls get() {
    return Objects.requireNonNull(installed);
  }
}
