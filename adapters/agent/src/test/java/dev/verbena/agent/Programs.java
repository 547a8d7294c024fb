package dev.verbena.agent;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.net.httpserver.HttpServer;
import dev.verbena.sdp.socket.BareImpl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.ServerSocketChannel;

/** Programs that know nothing of verbena. */
final class Programs {
  private Programs() {}

  @SuppressWarnings("deprecation")
  private static void setFactory() throws IOException {
    Socket.setSocketImplFactory(
        () ->
            new BareImpl() {
              @Override
              public Object getOption(int number) {
                return 77;
              }
            });
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("untouched")) {
      System.setProperty("java.net.preferIPv4Stack", "true");
      try (ServerSocketChannel channel = ServerSocketChannel.open().bind(null)) {
        System.out.println(
            channel.socket().getInetAddress().getHostAddress()
                + " "
                + Object.class
                    .getModule()
                    .isExported("jdk.internal.misc", Programs.class.getModule()));
      }
      return;
    }
    InetAddress loopback = InetAddress.getLoopbackAddress();
    int port = Integer.parseInt(arguments[1]);
    switch (arguments[0]) {
      case "http-server" -> {
        HttpServer server = HttpServer.create(new InetSocketAddress(loopback, port), 0);
        server.createContext(
            "/",
            exchange -> {
              byte[] body = exchange.getRequestBody().readAllBytes();
              exchange.sendResponseHeaders(200, body.length);
              try (exchange) {
                exchange.getResponseBody().write(body);
              }
            });
        server.start();
        System.out.println(server.getAddress().getPort());
      }
      case "http-client" -> {
        String body = "0123456789".repeat(300_000);
        try (HttpClient client = HttpClient.newHttpClient()) {
          HttpRequest request =
              HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port))
                  .POST(HttpRequest.BodyPublishers.ofString(body))
                  .build();
          for (int i = 0; i < 3; i++) {
            System.out.print(
                client.send(request, HttpResponse.BodyHandlers.ofString()).body().equals(body)
                    ? "+"
                    : "-");
          }
        }
      }
      case "socket-server" -> {
        try (ServerSocket server = new ServerSocket(port, 0, loopback)) {
          System.out.println(server.getLocalPort());
          while (true) {
            try (Socket client = server.accept()) {
              client.getInputStream().transferTo(client.getOutputStream());
            }
          }
        }
      }
      case "no-proxy" -> {
        try (ServerSocket server = new ServerSocket(port, 0, loopback);
            Socket socket = new Socket(Proxy.NO_PROXY)) {
          // The proxy is this very listener, which would never answer as one.
          System.setProperty("socksProxyHost", "127.0.0.1");
          System.setProperty("socksProxyPort", Integer.toString(server.getLocalPort()));
          System.setProperty("socksNonProxyHosts", "");
          socket.connect(server.getLocalSocketAddress(), 10_000);
          System.out.println("connected");
        }
      }
      case "socks" -> {
        try (Socket socket =
            new Socket(new Proxy(Proxy.Type.SOCKS, new InetSocketAddress(loopback, port)))) {
          socket.connect(new InetSocketAddress(loopback, 9));
        }
      }
      case "own-factory" -> {
        setFactory();
        try (Socket socket = new Socket()) {
          System.out.println(socket.getSoTimeout());
        }
      }
      case "options" -> {
        try (ServerSocket server = new ServerSocket();
            Socket client = new Socket()) {
          server.setSoTimeout(60_000);
          server.bind(new InetSocketAddress(loopback, port));
          client.setSoTimeout(20);
          client.setTcpNoDelay(true);
          client.bind(new InetSocketAddress(loopback, 0));
          int bound = client.getLocalPort();
          client.connect(server.getLocalSocketAddress());
          try (Socket accepted = server.accept()) {
            System.out.print(accepted.getPort() == bound && client.getTcpNoDelay());
            System.out.print(" " + server.getSoTimeout() + " " + Pairs.stat(bound, "path"));
            System.out.print(client.getInputStream().read());
          } catch (SocketTimeoutException _) {
            System.out.print(" timed out");
          }
        }
      }
      case "asynchronous" -> {
        try (AsynchronousSocketChannel channel = AsynchronousSocketChannel.open()) {
          channel.connect(new InetSocketAddress(loopback, port)).get();
        }
      }
      case "path" -> {
        try (ServerSocket server = new ServerSocket(port, 0, loopback);
            Socket client = new Socket(loopback, server.getLocalPort());
            Socket accepted = server.accept()) {
          Object reason;
          do {
            client.getOutputStream().write(new byte[32768]);
            accepted.getInputStream().skipNBytes(32768);
            reason = Pairs.stat(client.getLocalPort(), "reason");
          } while (reason.toString().contains("traffic"));
          System.out.println(
              reason.equals("") ? Pairs.stat(client.getLocalPort(), "path") : reason);
        }
      }
      default -> {
        try (Socket socket = new Socket(loopback, port)) {
          socket.getOutputStream().write("+++".getBytes(US_ASCII));
          socket.shutdownOutput();
          socket.getInputStream().transferTo(System.out);
        }
      }
    }
  }
}
