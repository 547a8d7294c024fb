package dev.verbena.cli.transport;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.core.RdmaException;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.OnError;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Stands between one client and its server, and records their messages. */
@Command(
    name = "rmitm",
    sortOptions = false,
    description = "Relay one connection's messages, and record them for Wireshark and rreplay.")
public final class RmitmCommand implements Callable<Integer> {
  /** How many messages each end may send ahead of the other's taking them. */
  private static final int DEPTH = 16;

  @Option(
      names = {"-s", "--listen"},
      required = true,
      paramLabel = "HOST:PORT",
      converter = Addresses.class,
      description = "Where to take the client.")
  InetSocketAddress listen = new InetSocketAddress(0);

  @Option(
      names = {"-c", "--connect"},
      required = true,
      paramLabel = "HOST:PORT",
      converter = Addresses.class,
      description = "The server.")
  InetSocketAddress connect = new InetSocketAddress(0);

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "The capture to write, which must be new or empty. The default is rmitm.pcap.")
  Path file = Path.of("rmitm.pcap");

  @Mixin DeviceChoice devices = new DeviceChoice();

  private final AtomicLong messages = new AtomicLong();
  private final CompletableFuture<Peer> ended = new CompletableFuture<>();

  @Override
  public Integer call() throws IOException, ExecutionException {
    InetSocketAddress here = Addresses.resolve(listen.getHostString(), listen.getPort());
    InetSocketAddress there = Addresses.resolve(connect.getHostString(), connect.getPort());
    try (CaptureWriter capture = new CaptureWriter(file);
        Transport transport = PeerSetup.transport(devices)) {
      Peer server = transport.newPeer();
      Peer client =
          PeerSetup.meet(
              transport,
              true,
              here,
              asking -> {
                new Relay(capture, asking, server, true).start(transport);
                new Relay(capture, server, asking, false).start(transport);
              });
      server.connect(there);
      Optional<RdmaException> failure = ended.get().failure();
      client.close();
      server.close();
      if (failure.isPresent()) {
        throw failure.get();
      }
    } catch (InterruptedException _) {
      // Ctrl-C ends the run with the totals so far.
    }
    System.out.println("recorded " + messages + " messages in " + file);
    return 0;
  }

  /** One direction. A buffer takes no further message until the far end has its last. */
  private final class Relay {
    private final CaptureWriter capture;
    private final Peer from;
    private final Peer to;
    private final boolean fromClient;

    Relay(CaptureWriter capture, Peer from, Peer to, boolean fromClient) {
      this.capture = capture;
      this.from = from;
      this.to = to;
      this.fromClient = fromClient;
    }

    void start(Transport transport) {
      for (int i = 0; i < DEPTH; i++) {
        listen(transport.allocate(PeerSetup.LARGEST));
      }
      from.onDisconnect(ended::complete);
    }

    private void listen(Buffer buffer) {
      unlessEnded(() -> from.receive(buffer, (_, message) -> pass(message), OnError.ignore()));
    }

    private void pass(Buffer message) {
      try {
        capture.write(fromClient, message.bytes(), Instant.now());
      } catch (IOException e) {
        ended.completeExceptionally(e);
      }
      messages.incrementAndGet();
      unlessEnded(() -> to.send(message, (_, sent) -> listen(sent), OnError.ignore()));
    }

    private void unlessEnded(BooleanSupplier post) {
      try {
        if (!post.getAsBoolean()) {
          ended.completeExceptionally(
              new IllegalStateException("A queue holds fewer than " + DEPTH));
        }
      } catch (RdmaException _) {
        // Its disconnect callback ends the relay.
      }
    }
  }
}
