package dev.verbena.benchmarks.load;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ThreadFactory;

/**
 * One way to echo {@link #BYTES} bytes, written as a program would be, with a thread for each
 * connection.
 */
interface Layer {
  int BYTES = 64;

  /** A client's connection. */
  interface Caller extends AutoCloseable {
    /** Sends a message that starts with a number, and returns the number that came back. */
    long roundTrip(long number) throws Exception;

    @Override
    void close() throws IOException;
  }

  /** Work whose failure ends the program. */
  interface Task {
    void run() throws Exception;
  }

  /** Starts to serve, and returns the port. */
  int serve(ThreadFactory threads, int connections) throws Exception;

  Caller connect(int port, int index) throws Exception;

  static Layer named(String layer, String device) {
    return switch (layer) {
      case "tcp" -> new SocketLayer(null);
      case "sdp" -> new SocketLayer(device);
      case "verbs" -> new VerbsLayer(device);
      case "transport" -> new TransportLayer(device);
      case "rds" -> new RdsLayer(device);
      default -> throw new IllegalArgumentException("There is no layer named " + layer);
    };
  }

  static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  static Thread start(ThreadFactory threads, Task task) {
    Thread thread =
        threads.newThread(
            () -> {
              try {
                task.run();
              } catch (Exception e) {
                System.err.println("A connection failed: " + e);
                Runtime.getRuntime().halt(1);
              }
            });
    thread.start();
    return thread;
  }
}
