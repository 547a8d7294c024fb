package dev.verbena.stress;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.PATIENCE;
import static dev.verbena.harness.Waits.aside;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.sdp.Sdp;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.BufferPool;
import dev.verbena.transport.Server;
import dev.verbena.transport.Transport;
import dev.verbena.transport.TransportOptions;
import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A child JVM that echoes: with SDP, or with the transport. It prints its port. */
final class EchoServer {
  static final TransportOptions OPTIONS =
      TransportOptions.defaults().peerTimeout(Duration.ofMillis(600));

  private EchoServer() {}

  static Sdp sdp(String device) {
    return Sdp.on(Devices.named(device, DeviceOptions.defaults()));
  }

  static Transport transport(String device) {
    return Transport.open(Devices.named(device, DeviceOptions.defaults()), OPTIONS);
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("sdp")) {
      ServerSocket listener =
          sdp(arguments[1]).serverSocketFactory().createServerSocket(0, 50, ANY_PORT.getAddress());
      System.out.println(listener.getLocalPort());
      var _ =
          aside(
              () -> {
                while (true) {
                  Socket client = listener.accept();
                  var _ = aside(() -> client.getInputStream().transferTo(client.getOutputStream()));
                }
              });
    } else {
      Transport transport = transport(arguments[1]);
      BufferPool pool = transport.newPool(64, 64);
      Server server =
          transport.listen(
              ANY_PORT,
              client -> {
                client.accept();
                var _ =
                    aside(
                        () -> {
                          Buffer buffer = pool.take(PATIENCE);
                          while (true) {
                            client.send(client.receive(buffer));
                          }
                        });
              });
      System.out.println(server.address().getPort());
    }
    // From a folder, unlike from a jar, loading a class takes a descriptor.
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path root = Path.of(entry);
      try (Stream<Path> files = Files.isDirectory(root) ? Files.walk(root) : Stream.of()) {
        for (String name :
            files
                .map(file -> root.relativize(file).toString())
                .filter(
                    name ->
                        name.matches(
                            "dev/verbena/(core|runtime|soft|linux|shm|iwarp|sdp|transport)/[^-]*class"))
                .toList()) {
          Class.forName(
              name.replace(".class", "").replace('/', '.'),
              false,
              EchoServer.class.getClassLoader());
        }
      }
    }
    // On a line of input it uses up its descriptors.
    List<Closeable> hoard = new ArrayList<>();
    while (System.in.read() >= 0) {
      try {
        while (true) {
          hoard.add(new FileInputStream("/dev/null"));
        }
      } catch (IOException _) {
        System.out.println(hoard.size());
      }
    }
    Runtime.getRuntime().halt(0);
  }
}
