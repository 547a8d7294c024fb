package dev.verbena.sdp.socket;

import dev.verbena.sdp.stream.Policy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import javax.net.ServerSocketFactory;
import org.jspecify.annotations.Nullable;

/** Makes server sockets. */
public final class SdpServerSocketFactory extends ServerSocketFactory {
  private final Policy policy;

  public SdpServerSocketFactory(Policy policy) {
    this.policy = policy;
  }

  @Override
  public ServerSocket createServerSocket() throws IOException {
    return new ServerSocket(new SdpServerSocketImpl(policy, new ServerSocket())) {
      @Override
      public Socket accept() throws IOException {
        if (isClosed() || !isBound()) {
          throw new SocketException(isClosed() ? "Socket is closed" : "Socket is not bound yet");
        }
        Socket client = new SdpSocketFactory(policy).createSocket();
        implAccept(client);
        return client;
      }
    };
  }

  @Override
  public ServerSocket createServerSocket(int port) throws IOException {
    return createServerSocket(port, 0);
  }

  @Override
  public ServerSocket createServerSocket(int port, int backlog) throws IOException {
    return createServerSocket(port, backlog, null);
  }

  @Override
  public ServerSocket createServerSocket(int port, int backlog, @Nullable InetAddress local)
      throws IOException {
    ServerSocket socket = createServerSocket();
    try {
      socket.bind(new InetSocketAddress(local, port), backlog);
      return socket;
    } catch (IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }
}
