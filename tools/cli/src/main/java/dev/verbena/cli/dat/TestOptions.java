package dev.verbena.cli.dat;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.Tls;
import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.ProviderEntry;
import dev.verbena.dat.Registry;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that dtest and dtestx share, and the way from them to a connected session. */
final class TestOptions {
  private static final int MOST_CALLERS = 64;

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
    UsageException.require(
        host != null || choice.devices.options().tls().map(Tls::canListen).orElse(true),
        "A server with TLS needs --tls-cert");
    Registry registry = provider == null ? choice.onDevice(Registry.ofDevices()) : choice.read();
    Deque<Closeable> sockets = new ArrayDeque<>();
    Map<InetAddress, Session> sessions = new HashMap<>();
    try (InterfaceAdapter named =
        provider == null ? null : registry.open(registry.find(provider, version))) {
      Function<InetAddress, Session> opener =
          local ->
              sessions.computeIfAbsent(
                  named != null ? named.address() : local,
                  _ -> {
                    Session made =
                        new Session(
                            named != null ? named : registry.open(entryAt(local, version)),
                            host == null);
                    if (made.isServer) {
                      made.listen(qualifier);
                    }
                    return made;
                  });
      Session session;
      if (host == null) {
        session = serve(opener, sockets, test);
      } else {
        InetSocketAddress target = Addresses.resolve(host, port);
        Socket peer = Introduction.call(target);
        sockets.add(peer);
        session = opener.apply(peer.getLocalAddress());
        InetAddress address = Introduction.read(peer);
        if (bothIntroduce) {
          session.introduce(peer);
        }
        // The introduction is in the clear, so it must not choose whose certificate is expected.
        session.connect(
            choice.devices.usesTls() ? target.getAddress() : address,
            qualifier,
            test.request(),
            test.answer(test.request()));
      }
      System.out.printf(
          "connected through %s (%s, %s) in %.1f ms%n",
          session.attributes.name(), version, session.attributes.device(), session.lap() / 1000);
      test.run(session);
      session.disconnect();
    } finally {
      sessions.values().forEach(Session::close);
      for (Closeable socket : sockets) {
        socket.close();
      }
    }
    System.out.println(name + ": PASSED");
    return 0;
  }

  private ProviderEntry entryAt(InetAddress local, ApiVersion version) {
    String device = choice.devices.nameFor(local);
    return ProviderEntry.of(device, version, device, local.getHostAddress());
  }

  /**
   * The server speaks first, so it introduces itself to every caller until one asks for a
   * connection.
   */
  private Session serve(Function<InetAddress, Session> opener, Deque<Closeable> callers, Test test)
      throws IOException, InterruptedException {
    Set<Session> offered = new HashSet<>();
    try (ServerSocketChannel listener = Introduction.listen(port)) {
      while (true) {
        for (SocketChannel caller; (caller = listener.accept()) != null; ) {
          callers.add(caller);
          if (callers.size() > MOST_CALLERS) {
            callers.remove().close();
          }
          Session session = opener.apply(caller.socket().getLocalAddress());
          offered.add(session);
          try {
            session.introduce(caller.socket());
          } catch (IOException _) {
            // That caller has gone.
          }
        }
        for (Session session : offered) {
          if (session.tryAccept(test::answer)) {
            return session;
          }
        }
        Thread.sleep(offered.isEmpty() ? 20 : 2);
      }
    }
  }
}
