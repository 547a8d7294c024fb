package dev.verbena.benchmarks.programs;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.sdp.Sdp;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.SplittableRandom;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * One program of blocking sockets, over the JDK's TCP or over SDP. A test is {@code latency} or
 * {@code stream}, a colon, and {@code tcp} or a device.
 */
public final class BlockingSockets {
  private static final int WRITE = 64 << 10;
  private static final int ROUND_TRIPS = 100;

  private BlockingSockets() {}

  public static void main(String[] arguments) throws Exception {
    boolean streams = arguments[0].startsWith("stream:");
    Sdp sdp = sdp(arguments[0].substring(arguments[0].indexOf(':') + 1));
    byte[] sent = new byte[streams ? WRITE : Harness.MESSAGE];
    byte[] got = new byte[sent.length];
    new SplittableRandom(1).nextBytes(sent);
    if (Harness.isServer(arguments)) {
      ServerSocketFactory factory =
          sdp == null ? ServerSocketFactory.getDefault() : sdp.serverSocketFactory();
      try (ServerSocket listener = factory.createServerSocket()) {
        listener.bind(Harness.server(arguments));
        Harness.ready(listener.getLocalPort());
        serve(listener.accept(), streams, sent);
      }
      return;
    }
    try (Socket socket =
        (sdp == null ? SocketFactory.getDefault() : sdp.socketFactory()).createSocket()) {
      socket.setTcpNoDelay(true);
      socket.connect(Harness.server(arguments));
      InputStream in = socket.getInputStream();
      OutputStream out = socket.getOutputStream();
      Harness.Pace pace =
          Harness.time(
              arguments,
              () -> {
                for (int i = 0; i < ROUND_TRIPS; i++) {
                  if (!streams) {
                    out.write(sent);
                  }
                  Harness.verify(in.readNBytes(got, 0, got.length) == got.length);
                }
              });
      Harness.verify(Arrays.equals(sent, got));
      if (streams) {
        pace.printBandwidth(ROUND_TRIPS, WRITE);
      } else {
        pace.printRoundTrip(ROUND_TRIPS);
      }
    }
  }

  /** Returns SDP on the named device, or null for a name that stands for the kernel's TCP. */
  static @Nullable Sdp sdp(String carrier) {
    return carrier.equals("tcp") ? null : Sdp.on(Devices.named(carrier, DeviceOptions.defaults()));
  }

  private static void serve(Socket socket, boolean streams, byte[] bytes) throws IOException {
    try (socket) {
      socket.setTcpNoDelay(true);
      InputStream in = socket.getInputStream();
      OutputStream out = socket.getOutputStream();
      while (streams || in.readNBytes(bytes, 0, bytes.length) == bytes.length) {
        out.write(bytes);
      }
    }
  }
}
