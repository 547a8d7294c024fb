package dev.verbena.agent;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** Connections within a program, which have moved if it has the agent. */
final class Pairs {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.ofLiteral(System.getProperty("host", "127.0.0.1")), 0);

  record Pair(Socket a, Socket b) implements AutoCloseable {
    @Override
    public void close() throws IOException {
      a.close();
      b.close();
    }
  }

  interface Step {
    void run() throws Exception;
  }

  private Pairs() {}

  static Pair sockets() throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, ANY_PORT.getAddress())) {
      return moved(
          new Pair(
              new Socket(ANY_PORT.getAddress(), listener.getLocalPort(), ANY_PORT.getAddress(), 0),
              listener.accept()));
    }
  }

  static Pair channels() throws Exception {
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT)) {
      return moved(new Pair(connect(listener).socket(), listener.accept().socket()));
    }
  }

  static SocketChannel connect(ServerSocketChannel listener) throws IOException {
    SocketChannel channel = SocketChannel.open().bind(ANY_PORT);
    channel.connect(listener.getLocalAddress());
    return channel;
  }

  private static Pair moved(Pair pair) throws Exception {
    move(
        pair.a().getLocalPort(),
        () -> {
          pass(pair.a(), pair.b());
          pass(pair.b(), pair.a());
        });
    return pair;
  }

  private static void pass(Socket from, Socket to) throws IOException {
    from.getOutputStream().write(new byte[8]);
    to.getInputStream().readNBytes(8);
  }

  /** Repeats an exchange until both directions have left TCP. */
  static void move(int localPort, Step exchange) throws Exception {
    if (hasAgent()) {
      while ("tcp".equals(stat(localPort, "path"))) {
        for (int i = 0; i < 50; i++) {
          exchange.run();
        }
      }
    }
    // The other end takes the memory up at about the same time.
    for (int i = 0; i < 20 || (hasAgent() && count("TcpSockets") > 0 && i < 2000); i++) {
      exchange.run();
    }
    for (int i = 0; i < 4; i++) {
      exchange.run();
    }
  }

  static boolean hasAgent() throws JMException {
    return ManagementFactory.getPlatformMBeanServer().isRegistered(bean());
  }

  static long count(String attribute) throws JMException {
    return (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(bean(), attribute);
  }

  /** Returns what the agent says of the socket with a local port, or null. */
  static Object stat(int localPort, String key) throws JMException {
    Object sockets = ManagementFactory.getPlatformMBeanServer().getAttribute(bean(), "Sockets");
    for (CompositeData socket : (CompositeData[]) sockets) {
      if (socket.get("local").toString().endsWith(":" + localPort)) {
        return socket.get(key);
      }
    }
    return null;
  }

  /** Starts a task, and returns once it has had time to block. */
  static <T> FutureTask<T> blocked(Thread.Builder builder, Callable<T> task) throws Exception {
    FutureTask<T> future = new FutureTask<>(task);
    builder.start(future);
    Thread.sleep(3);
    return future;
  }

  private static ObjectName bean() throws JMException {
    return new ObjectName("dev.verbena:type=Agent");
  }
}
