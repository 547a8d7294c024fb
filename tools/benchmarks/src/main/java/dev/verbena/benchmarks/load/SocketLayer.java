package dev.verbena.benchmarks.load;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.sdp.Sdp;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadFactory;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** Blocking sockets: SDP's on a device, or with none the JDK's. */
final class SocketLayer implements Layer {
  private final SocketFactory sockets;
  private final ServerSocketFactory servers;

  SocketLayer(@Nullable String device) {
    Sdp sdp = device == null ? null : Sdp.on(Devices.named(device, DeviceOptions.defaults()));
    sockets = sdp == null ? SocketFactory.getDefault() : sdp.socketFactory();
    servers = sdp == null ? ServerSocketFactory.getDefault() : sdp.serverSocketFactory();
  }

  @Override
  public int serve(ThreadFactory threads, int connections) throws IOException {
    ServerSocket listener = servers.createServerSocket(0, 1024, InetAddress.getLoopbackAddress());
    Layer.start(
        threads,
        () -> {
          while (true) {
            Socket client = listener.accept();
            Layer.start(threads, () -> echo(client));
          }
        });
    return listener.getLocalPort();
  }

  @Override
  public Caller connect(int port, int index) throws IOException {
    Socket socket = sockets.createSocket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    InputStream in = socket.getInputStream();
    OutputStream out = socket.getOutputStream();
    byte[] bytes = new byte[BYTES];
    ByteBuffer view = ByteBuffer.wrap(bytes);
    return new Caller() {
      @Override
      public long roundTrip(long number) throws IOException {
        view.putLong(0, number);
        out.write(bytes);
        view.putLong(0, -1);
        return in.readNBytes(bytes, 0, BYTES) == BYTES ? view.getLong(0) : -1;
      }

      @Override
      public void close() throws IOException {
        socket.close();
      }
    };
  }

  private static void echo(Socket client) {
    try (client) {
      client.setTcpNoDelay(true);
      InputStream in = client.getInputStream();
      OutputStream out = client.getOutputStream();
      byte[] bytes = new byte[BYTES];
      for (int count; (count = in.read(bytes)) > 0; ) {
        out.write(bytes, 0, count);
      }
    } catch (IOException _) {
      // The client has ended.
    }
  }
}
