package dev.verbena.transport;

import static dev.verbena.harness.Waits.PATIENCE;
import static dev.verbena.harness.Waits.aside;
import static dev.verbena.harness.Waits.result;
import static dev.verbena.harness.Waits.until;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.harness.Seeds;
import dev.verbena.transport.messenger.Frames;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"shm", "iwarp", "roce"})
final class MessengerTest {
  private static final int LIMIT = 1 << 20;

  @AutoClose private final Ends ends;
  private final CompletableFuture<Messenger> served = new CompletableFuture<>();

  MessengerTest(String device) {
    ends = new Ends(device, TransportOptions.defaults());
    ends.prepare = client -> served.complete(Messenger.over(client, LIMIT));
  }

  @Test
  void messagesOfAnySizeArriveInOrderUpToTheClose() throws Exception {
    Messenger sender = connect(2 * LIMIT);
    RandomGenerator random = new SplittableRandom(Seeds.first());
    List<byte[]> messages =
        IntStream.concat(
                IntStream.of(0, 8192, 8193, LIMIT),
                IntStream.range(0, 200).map(_ -> random.nextInt(1 << random.nextInt(21))))
            .mapToObj(byte[]::new)
            .toList();
    messages.forEach(random::nextBytes);
    assertThrows(IllegalArgumentException.class, () -> sender.send(new byte[LIMIT + 1]));
    Future<?> sending =
        aside(
            () -> {
              try (sender) {
                for (byte[] message : messages) {
                  sender.send(message);
                }
              }
              return null;
            });
    for (byte[] message : messages) {
      assertArrayEquals(message, result(served).receive(PATIENCE).orElseThrow());
    }
    assertEquals(Optional.empty(), result(served).receive(PATIENCE));
    result(sending);
  }

  @Test
  void aSlowReceiverHoldsTheSenderBackUntilTheWritableSignal() throws Exception {
    Messenger sender = connect(LIMIT);
    CountDownLatch writable = new CountDownLatch(1);
    MemorySegment message = MemorySegment.ofArray(new byte[100]);
    for (int i = 0; i < Frames.WINDOW; i++) {
      assertTrue(sender.offer(message));
    }
    until(() -> sender.peer().statistics().sends() >= Frames.WINDOW);
    sender.onWritable(writable::countDown);
    assertFalse(sender.offer(message));
    for (int i = 0; i < Frames.WINDOW; i++) {
      assertEquals(100, result(served).receive(PATIENCE).orElseThrow().length);
    }
    until(() -> writable.getCount() == 0);
    sender.send(message);
  }

  @Test
  void aMessageIsWrittenInPlaceAndAWriterThatFailsSendsNothing() throws Exception {
    Messenger sender = connect(LIMIT);
    assertThrows(IllegalArgumentException.class, () -> sender.send(-1, _ -> {}));
    for (int length : new int[] {0, 8, 8192, 8193, LIMIT, LIMIT}) {
      byte[] message = new byte[length];
      new SplittableRandom(length).nextBytes(message);
      assertThrows(
          IllegalStateException.class,
          () -> sender.send(length, _ -> assertFalse(sender.offer(MemorySegment.NULL))));
      sender.send(
          length,
          memory -> {
            assertEquals(length, memory.byteSize());
            memory.copyFrom(MemorySegment.ofArray(message));
          });
      assertArrayEquals(message, result(served).receive(PATIENCE).orElseThrow());
    }
  }

  @Test
  void messagesThatStartAsOneBurstAllArriveAndAllCountAsDelivered() throws Exception {
    Messenger sender = connect(LIMIT);
    int each = Frames.WINDOW / 2 - 1;
    for (int round = 0; round < 6; round++) {
      CountDownLatch held = new CountDownLatch(1);
      CompletableFuture<Boolean> offered = new CompletableFuture<>();
      // While the polling thread is held, the messages wait for it together.
      sender
          .peer()
          .contexts
          .poller
          .execute(
              () -> {
                held.countDown();
                offered.join();
              });
      int sent = 0;
      try {
        until(() -> held.getCount() == 0);
        while (sent < each && sender.offer(MemorySegment.ofArray(new byte[] {(byte) sent}))) {
          sent++;
        }
      } finally {
        offered.complete(true);
      }
      assertTrue(round > 0 || sent == each);
      for (; sent < each; sent++) {
        sender.send(new byte[] {(byte) sent});
      }
      for (int i = 0; i < each; i++) {
        assertArrayEquals(new byte[] {(byte) i}, result(served).receive(PATIENCE).orElseThrow());
      }
    }
    sender.close();
    assertEquals(Optional.empty(), result(served).receive(PATIENCE));
  }

  @ParameterizedTest
  @CsvSource({"9, 0, 8", "3, 5, 8", "2, 2000000, 24", "2, -1, 24", "2, 10000, 8", "1, 0, 3"})
  void aFrameThatBreaksTheRulesEndsTheConnection(int type, int number, int length)
      throws Exception {
    Peer peer = connect(LIMIT).peer();
    assertTrue(
        peer.send(
            Frames.write(ends.calling.allocate(24), type, number, length),
            OnSuccess.ignore(),
            OnError.ignore()));
    assertEquals(
        Reason.PROTOCOL_ERROR,
        assertThrows(RdmaException.class, () -> result(served).receive(PATIENCE)).reason());
    result(served).close();
    assertEquals(
        Reason.PROTOCOL_ERROR,
        assertThrows(RdmaException.class, () -> result(served).receive(PATIENCE)).reason());
  }

  private Messenger connect(int limit) throws InterruptedException {
    Messenger messenger = Messenger.over(ends.calling.newPeer(), limit);
    messenger.peer().connect(ends.server.address());
    return messenger;
  }
}
