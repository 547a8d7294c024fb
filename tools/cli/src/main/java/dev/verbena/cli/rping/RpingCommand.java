package dev.verbena.cli.rping;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.Progress;
import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Reads rping's flags, and runs its client or its server. */
@Command(
    name = "rping",
    sortOptions = false,
    description = "Ping with RDMA reads and writes. It talks to librdmacm's rping.")
public final class RpingCommand implements Callable<Integer> {
  private static final int MOST_CLIENTS = 256;

  @Option(names = "-s", description = "Be the server.")
  boolean server;

  @Option(names = "-c", description = "Be the client.")
  boolean client;

  @Option(
      names = "-a",
      paramLabel = "ADDR",
      description = "The server's address. A server's default is all of them.")
  @Nullable String address;

  @Option(
      names = "-p",
      paramLabel = "PORT",
      description = "The server's port. The default is 7174.")
  int port = 7174;

  @Option(
      names = "-I",
      paramLabel = "ADDR",
      description = "The address that the client connects from.")
  @Nullable String source;

  @Option(
      names = "-C",
      paramLabel = "COUNT",
      description = "The client's pings. The default, 0, is until Ctrl-C.")
  long count;

  @Option(
      names = "-S",
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "Bytes in a ping, 26 to 65535. The default is 64.")
  long size = 64;

  @Option(names = "-V", description = "Check the data. The client does so without it too.")
  boolean validate;

  @Option(names = "-v", description = "Print the data.")
  boolean verbose;

  @Option(names = "-P", description = "Serve any number of clients, until Ctrl-C.")
  boolean persistent;

  @Option(names = "-d", description = "Say when a connection is made.")
  boolean trace;

  @Option(
      names = "-q",
      description = "Accepted for librdmacm's sake; it changes nothing on the wire.")
  boolean ownQueuePair;

  @Mixin DeviceChoice devices = new DeviceChoice();

  private final AtomicLong pings = new AtomicLong();

  @Override
  public Integer call() {
    checkUsage();
    InetSocketAddress where =
        Addresses.resolve(Objects.requireNonNullElse(address, "0.0.0.0"), port);
    try (Device device = devices.open(where.getAddress())) {
      if (server) {
        listen(device, where);
      } else {
        ping(device, where);
      }
    } catch (InterruptedException _) {
      // Ctrl-C is how a run with no count ends.
    }
    System.err.println(pings + (server ? " pings served" : " pings, all verified"));
    return 0;
  }

  private void checkUsage() {
    UsageException.require(
        server != client, "Give one of -s, for the server, and -c, for the client");
    UsageException.require(
        server || address != null, "The client needs the server's address: -a ADDR");
    UsageException.require(
        port >= (server ? 0 : 1) && port <= Addresses.MAX_PORT, "-p must be a port, 1 to 65535");
    UsageException.require(count >= 0, "-C must not be negative");
    UsageException.require(
        size >= PingText.LEAST_SIZE && size <= PingText.MOST_SIZE,
        "-S must be " + PingText.LEAST_SIZE + " to " + PingText.MOST_SIZE);
  }

  private void ping(Device device, InetSocketAddress where) throws InterruptedException {
    ConnectionOptions options = ConnectionOptions.defaults();
    if (source != null) {
      options = options.localAddress(Addresses.resolve(source, 0));
    }
    try (Channel channel = new Channel(device, options);
        Progress _ = verbose ? null : new Progress("pings:", pings::get)) {
      RpingClient pinger = new RpingClient(channel, size);
      channel.connection().connect(where);
      connected(channel);
      while (count == 0 || pings.get() < count) {
        finished("ping data: ", pinger.ping(pings.get()));
      }
    }
  }

  private void listen(Device device, InetSocketAddress where) throws InterruptedException {
    try (Listener listener = device.listen(where)) {
      System.err.println(
          "listening on " + Addresses.text(listener.address()) + " (" + device.name() + ")");
      if (persistent) {
        serveAll(device, listener);
      } else {
        serve(device, nextRequest(listener));
      }
    }
  }

  private void serveAll(Device device, Listener listener) throws InterruptedException {
    Semaphore places = new Semaphore(MOST_CLIENTS);
    try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
      try {
        while (true) {
          places.acquire();
          ConnectionRequest request = nextRequest(listener);
          clients.execute(() -> serveOneOfMany(device, request, places));
        }
      } finally {
        clients.shutdownNow();
      }
    }
  }

  private void serveOneOfMany(Device device, ConnectionRequest request, Semaphore places) {
    try {
      serve(device, request);
    } catch (RdmaException e) {
      System.err.println(Failures.describe(e));
    } catch (InterruptedException _) {
      // The server is stopping.
    } finally {
      places.release();
    }
  }

  private void serve(Device device, ConnectionRequest request) throws InterruptedException {
    try (request;
        Channel channel = new Channel(device, ConnectionOptions.defaults())) {
      RpingServer responder = new RpingServer(channel);
      channel.connection().accept(request);
      connected(channel);
      for (var data = responder.serve(); data.isPresent(); data = responder.serve()) {
        finished("server ping data: ", data.get());
      }
    }
  }

  private static ConnectionRequest nextRequest(Listener listener) throws InterruptedException {
    Optional<ConnectionRequest> request = Optional.empty();
    while (request.isEmpty()) {
      request = listener.await(Duration.ofHours(1));
    }
    return request.get();
  }

  private void connected(Channel channel) {
    if (trace) {
      System.err.println(channel.connection());
    }
  }

  private void finished(String label, MemorySegment data) {
    pings.incrementAndGet();
    if (verbose) {
      System.out.println(label + PingText.printable(data));
    }
  }
}
