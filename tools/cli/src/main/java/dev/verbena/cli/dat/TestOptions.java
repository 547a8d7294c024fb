package dev.verbena.cli.dat;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.Device;
import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.ProviderEntry;
import dev.verbena.dat.Registry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that dtest and dtestx share, and the way from them to a connected session. */
final class TestOptions {
  @Option(
      names = "-P",
      paramLabel = "NAME",
      description = "The adapter. By default one is made on the device that suits the peer.")
  @Nullable String provider;

  @Option(names = "-h", paramLabel = "HOST", description = "Be the client of this host.")
  @Nullable String host;

  @Option(names = "-s", description = "Be the server, which is the default.")
  boolean server;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The TCP port at which the two first meet. The default is 15828.")
  int port = Introduction.PORT;

  @Mixin RegistryChoice choice = new RegistryChoice();

  /** What a test does with a session. */
  interface Test {
    /** Returns the private data of a client's request. */
    byte[] request();

    /** Returns the private data with which a server accepts a request. */
    byte[] answer(byte[] request);

    void run(Session session) throws InterruptedException;
  }

  /**
   * Runs a test, and prints its verdict.
   *
   * @param bothIntroduce whether the client sends an introduction too
   */
  int run(String name, ApiVersion version, long qualifier, boolean bothIntroduce, Test test)
      throws IOException, InterruptedException {
    UsageException.require(!server || host == null, "Give either -s or -h HOST");
    Addresses.port(port);
    Registry registry = provider == null ? choice.onDevice(Registry.ofDevices()) : choice.read();
    try (InterfaceAdapter named =
            provider == null ? null : registry.open(registry.find(provider, version));
        Socket peer =
            host == null
                ? Introduction.serve(port)
                : Introduction.call(Addresses.resolve(host, port));
        InterfaceAdapter adapter =
            named != null ? named : registry.open(entryAt(peer.getLocalAddress(), version))) {
      Session session = new Session(adapter, host == null);
      byte[] request = test.request();
      String own = adapter.attributes().name();
      if (host == null) {
        session.listen(qualifier);
        Introduction.write(peer, adapter.address(), own);
        if (bothIntroduce) {
          Introduction.read(peer);
        }
        session.accept(test::answer);
      } else {
        InetAddress address = Introduction.read(peer);
        if (bothIntroduce) {
          Introduction.write(peer, adapter.address(), own);
        }
        session.connect(address, qualifier, request, test.answer(request));
      }
      System.out.printf(
          "connected through %s (%s, %s) in %.1f ms%n",
          own, version, adapter.attributes().device(), session.lap() / 1000);
      test.run(session);
      session.disconnect();
    }
    System.out.println(name + ": PASSED");
    return 0;
  }

  private ProviderEntry entryAt(InetAddress local, ApiVersion version) {
    String device = choice.devices.name().orElseGet(() -> Device.nameFor(local));
    return ProviderEntry.of(device, version, device, local.getHostAddress());
  }
}
