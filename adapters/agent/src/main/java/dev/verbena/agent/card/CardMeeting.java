package dev.verbena.agent.card;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.ends.Ends;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * One end's try to move one connection to a card. It blocks, and sends nothing on TCP.
 *
 * <p>The end that accepted the TCP connection listens on its card, at a port that follows from that
 * connection's addresses. The other calls it, and they swap random numbers as they connect. Then
 * the caller, and after it the listener, sends where its memory is, signed with the {@link
 * ClusterKey}. The signature covers those numbers and the addresses of both connections, so it
 * cannot be replayed or passed on.
 */
final class CardMeeting {
  /** It has the version of this protocol and of the memory's layout. */
  private static final String PREFIX = "verbena-agent-card/1 ";

  // Above the ports that Linux hands out by itself. An iWARP card's ports are TCP's.
  private static final int FIRST_PORT = 61_000;
  private static final int PORTS = 4096;

  private static final int NONCE_BYTES = 16;
  private static final int MESSAGE_BYTES = RemoteRegion.BYTES + ClusterKey.SIGNATURE_BYTES;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final long FIRST_PAUSE_MS = 5;
  private static final String NO_AGENT =
      "the peer has no agent or no card, or its rules keep it on TCP";

  private final TrackedSocket socket;
  private final Ends ends;
  private final Device device;
  private final ClusterKey key = new ClusterKey();
  private final byte[] nonce = ClusterKey.random(NONCE_BYTES);
  private final String name;
  private final int port;

  /** Made only when needed, since most peers of a server may have no agent. */
  private @Nullable CardLink link;

  private @Nullable Connection connection;
  private boolean received;
  private boolean sent;

  CardMeeting(TrackedSocket socket, Ends ends, Device device) throws IOException {
    this.socket = socket;
    this.ends = ends;
    this.device = device;
    name = PREFIX + callerFirst(ends.local(), ends.peer());
    port = FIRST_PORT + Math.floorMod(name.hashCode(), PORTS);
  }

  /** Returns the link, ready for use, which the caller is to close. */
  CardLink hold() throws IOException, InterruptedException {
    try {
      return socket.accepted ? listen() : call();
    } catch (IOException | InterruptedException | RuntimeException e) {
      if (connection != null) {
        connection.close();
      }
      if (link != null) {
        link.close();
      }
      throw e;
    }
  }

  private CardLink listen() throws IOException, InterruptedException {
    long endNs = System.nanoTime() + TIMEOUT.toNanos();
    try (Listener listener =
        device.listen(new InetSocketAddress(ends.local().getAddress(), port))) {
      while (System.nanoTime() - endNs < 0 && !socket.isClosed()) {
        try (ConnectionRequest request = listener.await(Duration.ofMillis(500)).orElse(null)) {
          if (request != null && isFromPeer(request)) {
            CardLink made = new CardLink(device);
            link = made;
            Region messages = made.domain.allocate(2L * MESSAGE_BYTES);
            Connection accepted = newConnection(made.options(), messages);
            accepted.accept(request);
            RemoteRegion peer = receive(accepted, messages);
            send(accepted, messages, made.region.remote());
            return start(made, accepted, messages, peer);
          }
        }
      }
    }
    throw new IOException(NO_AGENT);
  }

  /** Other connections of the same peer may have the same port. */
  private boolean isFromPeer(ConnectionRequest request) {
    byte[] hello = request.privateData();
    return request.remoteAddress().getAddress().equals(ends.peer().getAddress())
        && hello.length >= NONCE_BYTES + Integer.BYTES
        && ByteBuffer.wrap(hello).getInt(NONCE_BYTES) == name.hashCode();
  }

  private CardLink call() throws IOException, InterruptedException {
    CardLink made = new CardLink(device);
    link = made;
    Region messages = made.domain.allocate(2L * MESSAGE_BYTES);
    ConnectionOptions options =
        made.options().localAddress(new InetSocketAddress(ends.local().getAddress(), 0));
    long endNs = System.nanoTime() + TIMEOUT.toNanos();
    for (long pauseMs = FIRST_PAUSE_MS; ; pauseMs *= 2) {
      Connection calling = newConnection(options, messages);
      try {
        calling.connect(new InetSocketAddress(ends.peer().getAddress(), port));
      } catch (RdmaException e) {
        calling.close();
        // The peer may not listen yet.
        if (Duration.ofNanos(endNs - System.nanoTime()).toMillis() < pauseMs || socket.isClosed()) {
          throw new IOException(NO_AGENT + " (" + e.reason() + ")", e);
        }
        Thread.sleep(pauseMs);
        continue;
      }
      send(calling, messages, made.region.remote());
      return start(made, calling, messages, receive(calling, messages));
    }
  }

  private Connection newConnection(ConnectionOptions options, Region messages) {
    byte[] hello =
        ByteBuffer.allocate(NONCE_BYTES + Integer.BYTES).put(nonce).putInt(name.hashCode()).array();
    Connection made = device.newConnection(options.privateData(hello));
    connection = made;
    if (!made.receiveWork(0).data(messages, 0, MESSAGE_BYTES).post()) {
      throw new IllegalStateException("A new receive queue is full");
    }
    return made;
  }

  private CardLink start(CardLink made, Connection with, Region messages, RemoteRegion peer)
      throws IOException, InterruptedException {
    while (!sent) {
      awaitCompletion(with);
    }
    if (peer.size() != CardLink.BYTES) {
      throw new IOException("the peer's memory has the wrong size");
    }
    messages.close();
    made.start(with, peer);
    return made;
  }

  private void send(Connection with, Region messages, RemoteRegion own) throws IOException {
    byte[] region = own.toBytes();
    byte[] message =
        ByteBuffer.allocate(MESSAGE_BYTES).put(region).put(signature(with, true, region)).array();
    MemorySegment.copy(message, 0, messages.memory(), JAVA_BYTE, MESSAGE_BYTES, MESSAGE_BYTES);
    if (!with.work(1).data(messages, MESSAGE_BYTES, MESSAGE_BYTES).send()) {
      throw new IllegalStateException("A new send queue is full");
    }
  }

  private RemoteRegion receive(Connection with, Region messages)
      throws IOException, InterruptedException {
    while (!received) {
      awaitCompletion(with);
    }
    byte[] message = messages.memory().asSlice(0, MESSAGE_BYTES).toArray(JAVA_BYTE);
    byte[] region = Arrays.copyOf(message, RemoteRegion.BYTES);
    if (!MessageDigest.isEqual(
        signature(with, false, region),
        Arrays.copyOfRange(message, RemoteRegion.BYTES, MESSAGE_BYTES))) {
      throw new IOException("the peer has another key; " + keyRemedy());
    }
    return RemoteRegion.from(region);
  }

  private void awaitCompletion(Connection with) throws IOException, InterruptedException {
    try {
      if (with.completions().await(TIMEOUT, 1, this::completed) == 0) {
        throw new IOException("the peer's agent did not answer");
      }
    } catch (RdmaException e) {
      throw new IOException(
          "the peer's agent gave the move up, as for another key; " + keyRemedy(), e);
    }
  }

  private void completed(Completion completion) {
    completion.check();
    received |= completion.id() == 0;
    sent |= completion.id() == 1;
  }

  private String keyRemedy() {
    return "give both hosts the same " + key.file;
  }

  private byte[] signature(Connection with, boolean own, byte[] region) throws IOException {
    HexFormat hex = HexFormat.of();
    String ours = hex.formatHex(nonce);
    String theirs = hex.formatHex(Arrays.copyOf(with.privateData(), NONCE_BYTES));
    return key.sign(
        String.join(
            " ",
            name,
            callerFirst(with.localAddress(), with.remoteAddress()),
            own == socket.accepted ? "listener" : "caller",
            own ? ours + theirs : theirs + ours,
            hex.formatHex(region)));
  }

  private String callerFirst(InetSocketAddress local, InetSocketAddress peer) {
    return socket.accepted
        ? Ends.text(peer) + "-" + Ends.text(local)
        : Ends.text(local) + "-" + Ends.text(peer);
  }
}
