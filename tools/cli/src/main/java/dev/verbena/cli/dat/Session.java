package dev.verbena.cli.dat;

import dev.verbena.cli.support.Failures;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.dat.AdapterAttributes;
import dev.verbena.dat.CloseFlag;
import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.ConnectionRequest;
import dev.verbena.dat.DatEvent;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EndpointAttributes;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.EventNumber;
import dev.verbena.dat.EventStream;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.Privilege;
import dev.verbena.dat.ProtectionZone;
import dev.verbena.dat.RemoteTriplet;
import dev.verbena.dat.v20.Dat20;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One endpoint and its dispatchers. Each wait is for one outcome, and throws on any other. */
final class Session {
  static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(15);

  /** uDAPL's servers introduce themselves before they listen, so an early request is refused. */
  private static final int TRIES = 25;

  private static final Duration PAUSE = Duration.ofMillis(200);
  private static final Duration LOOK_EVERY = Duration.ofMillis(10);

  final boolean isServer;
  final Endpoint endpoint;
  final AdapterAttributes attributes;

  private final InterfaceAdapter adapter;
  private final ProtectionZone zone;
  private final EventDispatcher receives;
  private final EventDispatcher requests;
  private final EventDispatcher connections;
  private final DatEvent event = DatEvent.create();
  private final LocalMemoryRegion notes;
  private long lapStartNs = System.nanoTime();

  Session(InterfaceAdapter adapter, boolean isServer) {
    this.adapter = adapter;
    this.isServer = isServer;
    attributes = adapter.attributes();
    zone = adapter.createProtectionZone();
    receives = adapter.createEventDispatcher(128, EventStream.DTO);
    requests = adapter.createEventDispatcher(128, EventStream.DTO);
    connections =
        adapter.createEventDispatcher(8, EventStream.CONNECTION, EventStream.CONNECTION_REQUEST);
    endpoint =
        adapter.createEndpoint(
            zone, receives, requests, connections, EndpointAttributes.defaults());
    notes = allocate(2 * Dat20.TRIPLET_BYTES);
    expectTriplet();
  }

  LocalMemoryRegion allocate(long size, Privilege... more) {
    return zone.allocate(
        size, Stream.concat(Stream.of(Privilege.all()), Stream.of(more)).toArray(Privilege[]::new));
  }

  void listen(long qualifier) {
    adapter.createPublicServicePoint(qualifier, connections);
  }

  /** Accepts a request, if one has come. */
  boolean tryAccept(UnaryOperator<byte[]> answer) throws InterruptedException {
    if (!connections.await(Duration.ZERO, event)) {
      return false;
    }
    ConnectionRequest request = event.request();
    lap();
    request.accept(endpoint, answer.apply(request.privateData()));
    next(connections, "the connection").check();
    return true;
  }

  void introduce(Socket peer) throws IOException {
    Introduction.write(peer, adapter.address(), attributes.name());
  }

  void close() {
    adapter.close();
  }

  void connect(InetAddress address, long qualifier, byte[] request, byte[] answer)
      throws InterruptedException {
    for (int tries = 1; ; tries++) {
      lap();
      endpoint.connect(address, qualifier, PATIENCE, request);
      if (!isEarly(next(connections, "the connection")) || tries == TRIES) {
        break;
      }
      // The refusal has flushed the receive for the first triplet.
      next(receives, "a flush");
      endpoint.reset();
      expectTriplet();
      Thread.sleep(PAUSE);
    }
    event.check();
    require(
        Arrays.equals(answer, Arrays.copyOf(event.privateData(), answer.length)),
        "the server's private data");
  }

  /** Posts a receive for one of the peer's triplets. */
  void expectTriplet() {
    posted(endpoint.postReceive(notes, Dat20.TRIPLET_BYTES, Dat20.TRIPLET_BYTES, 0));
  }

  /** Sends a triplet in 2.0's form, which both versions of the tests use so that they can meet. */
  void tell(LocalMemoryRegion region) throws InterruptedException {
    Dat20.putTriplet(notes.memory().asByteBuffer(), region.remote(endpoint));
    posted(endpoint.postSend(notes, 0, Dat20.TRIPLET_BYTES, 0, CompletionFlags.DEFAULT));
    finished();
  }

  RemoteTriplet hear() throws InterruptedException {
    require(received().length() == Dat20.TRIPLET_BYTES, "the length of a triplet");
    return Dat20.getTriplet(notes.memory().asByteBuffer().position(Dat20.TRIPLET_BYTES));
  }

  /** Waits for the oldest request to succeed. */
  void finished() throws InterruptedException {
    next(requests, "a completion").check();
  }

  DatEvent received() throws InterruptedException {
    next(receives, "a message").check();
    return event;
  }

  /** Something that the peer brings about, and announces with no event. */
  interface Condition {
    boolean holds() throws InterruptedException;
  }

  /** Looks at a condition until it holds, for as long as a wait for an event lasts. */
  void until(String what, Condition condition) throws InterruptedException {
    long startNs = System.nanoTime();
    boolean warned = false;
    while (true) {
      // The peer may bring it about and leave between two looks.
      boolean connected = endpoint.state() != Endpoint.State.DISCONNECTED;
      Duration waited = Duration.ofNanos(System.nanoTime() - startNs);
      if (condition.holds()) {
        return;
      } else if (!connected) {
        next(connections, "the disconnect").check();
        throw Failures.leftEarly(endpoint.remoteAddress().orElseThrow());
      } else if (waited.compareTo(LONGEST_PAUSE) > 0) {
        throw tooLong(what);
      } else if (!warned && waited.compareTo(PATIENCE) > 0) {
        warned = true;
        warn(what);
      }
      Thread.sleep(LOOK_EVERY);
    }
  }

  /** The client hangs up, and the server waits for that. */
  void disconnect() throws InterruptedException {
    if (!isServer) {
      endpoint.disconnect(CloseFlag.GRACEFUL);
    }
    next(connections, "the disconnect");
  }

  /** Returns the microseconds since the last call. */
  double lap() {
    long before = lapStartNs;
    lapStartNs = System.nanoTime();
    return (double) (lapStartNs - before) / 1000;
  }

  /** Takes the result of a post. The tests wait for completions long before a queue is full. */
  static void posted(boolean taken) {
    if (!taken) {
      throw new IllegalStateException("An endpoint's queue was full");
    }
  }

  static void requireSize(RemoteTriplet theirs, long size) {
    if (theirs.length() != size) {
      throw new RdmaException(
          Reason.PROTOCOL_ERROR,
          "The peer's buffers have " + theirs.length() + " bytes, and this end's " + size,
          "Give both ends the same -b.");
    }
  }

  static void require(boolean holds, String what) {
    if (!holds) {
      throw Failures.corrupt(what + " is wrong");
    }
  }

  /** A failed TLS handshake is a rejection too, and would only fail again. */
  private static boolean isEarly(DatEvent outcome) {
    return outcome.number() == EventNumber.CONNECTION_NON_PEER_REJECTED
        && outcome.failure().orElseThrow().getCause() instanceof RdmaException cause
        && (cause.reason() == Reason.REFUSED || cause.reason() == Reason.REJECTED);
  }

  private DatEvent next(EventDispatcher dispatcher, String what) throws InterruptedException {
    if (dispatcher.await(PATIENCE, event)) {
      return event;
    }
    warn(what);
    if (!dispatcher.await(LONGEST_PAUSE, event)) {
      throw tooLong(what);
    }
    return event;
  }

  private static void warn(String what) {
    System.err.println("Still waiting for " + what + ". The peer is paused, or runs another test.");
  }

  private static RdmaException tooLong(String what) {
    return new RdmaException(
        Reason.TIMED_OUT,
        "Waited " + LONGEST_PAUSE.toMinutes() + " minutes for " + what,
        "See what the peer printed, and run the same test with the same sizes at both ends.");
  }
}
