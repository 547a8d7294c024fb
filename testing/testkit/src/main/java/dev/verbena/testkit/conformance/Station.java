package dev.verbena.testkit.conformance;

import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.verbena.core.Completion;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Destination;
import dev.verbena.core.Region;
import dev.verbena.core.RouteHeader;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/**
 * A datagram endpoint under test. It has a queue for each kind of completion, and its messages are
 * {@linkplain Bytes#pattern patterns} whose seed travels as their immediate data.
 */
final class Station {
  /** What another end needs to send to a station. */
  record Card(InetAddress address, int number, int queueKey) implements Serializable {}

  private final End end;
  private final DatagramEndpoint endpoint;
  private final List<Region> buffers = new ArrayList<>();

  private Station(End end, DatagramOptions options) {
    this.end = end;
    endpoint = end.device().newDatagramEndpoint(end.spec().address(), options);
  }

  /** Makes a station, which becomes the end's {@linkplain #of latest}. */
  static Station at(End end) {
    return at(end, options -> options);
  }

  static Station at(End end, UnaryOperator<DatagramOptions> tuning) {
    DatagramOptions options =
        tuning.apply(DatagramOptions.defaults().timeout(end.patience()).hopLimit(1));
    if (options.sendCompletions().isEmpty()) {
      options =
          options
              .sendCompletions(end.device().newCompletionQueue(options.sendDepth()))
              .receiveCompletions(end.device().newCompletionQueue(options.receiveDepth()));
    }
    return end.keep(new Station(end, options));
  }

  static Station of(End end) {
    return end.kept(Station.class);
  }

  DatagramEndpoint endpoint() {
    return endpoint;
  }

  Card card() {
    return new Card(endpoint.address(), endpoint.number(), endpoint.options().queueKey());
  }

  Destination destination(Card other) {
    return endpoint.destination(other.address, other.number, other.queueKey);
  }

  /** Posts receives that fit any message. */
  Station post(int count) {
    int size = RouteHeader.BYTES + endpoint.maxMessage();
    for (int i = 0; i < count; i++) {
      buffers.add(end.allocate(size));
      assertTrue(endpoint.receive(buffers.size() - 1, buffers.getLast()));
    }
    return this;
  }

  /** Sends a message, and waits until it has left. */
  void send(Destination to, int seed, int size) throws InterruptedException {
    Region data = end.filled(size + 1L, seed);
    assertTrue(endpoint.work(seed).data(data, 0, size).sendWithImmediate(to, seed));
    nextSend(seed, size);
  }

  void nextSend(long id, int size) throws InterruptedException {
    int count =
        endpoint
            .sendCompletions()
            .await(
                end.patience(),
                1,
                sent -> {
                  sent.check();
                  assertEquals(List.of(id, SEND), List.of(sent.id(), sent.operation()));
                  assertEquals(size, sent.length());
                });
    assertEquals(1, count, "sends that completed in time");
  }

  /** Waits for the next receive, and checks that it holds this message. */
  void expect(int seed, int size) throws InterruptedException {
    expect(seed, size, (_, _) -> {});
  }

  /** As {@link #expect(int, int)}, and hands the completion and the buffer to a further check. */
  void expect(int seed, int size, BiConsumer<Completion, MemorySegment> check)
      throws InterruptedException {
    next(
        (received, buffer) -> {
          assertEquals(seed, received.immediate(), "the message that came next");
          assertEquals(RouteHeader.BYTES + size, received.length());
          Bytes.assertPattern(seed, buffer.asSlice(RouteHeader.BYTES, size));
          check.accept(received, buffer);
        });
  }

  /** Waits for the next of the receives that {@link #post} made. */
  void next(BiConsumer<Completion, MemorySegment> check) throws InterruptedException {
    int count =
        endpoint
            .receiveCompletions()
            .await(
                end.patience(),
                1,
                received -> {
                  received.check();
                  assertEquals(RECEIVE, received.operation());
                  assertSame(endpoint, received.queuePair());
                  check.accept(received, buffers.get((int) received.id()).memory());
                });
    assertEquals(1, count, "datagrams that arrived in time");
  }

  /** Checks that nothing arrives for a moment. Load can hide a fault here, but not fake one. */
  void assertQuiet() throws InterruptedException {
    endpoint
        .receiveCompletions()
        .await(Topic.MOMENT, received -> fail("Unexpected: message " + received.immediate()));
  }
}
