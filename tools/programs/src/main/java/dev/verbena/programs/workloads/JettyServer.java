package dev.verbena.programs.workloads;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.Callback;

/** Answers {@code GET /N} with N bytes, on the port that is the argument. */
public final class JettyServer extends Handler.Abstract {
  private final Map<String, byte[]> bodies = new ConcurrentHashMap<>();

  private JettyServer() {}

  public static void main(String[] arguments) throws Exception {
    Server server =
        new Server(
            new InetSocketAddress(
                InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0])));
    server.setHandler(new JettyServer());
    server.start();
    IO.println("listening");
    server.join();
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    byte[] body =
        bodies.computeIfAbsent(
            request.getHttpURI().getPath(),
            path -> Meter.data(Integer.parseInt(path.substring(1))));
    response.write(true, ByteBuffer.wrap(body), callback);
    return true;
  }
}
