package dev.verbena.roce.rc;

import static dev.verbena.roce.rc.Flows.MS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Operation;
import dev.verbena.harness.Seeds;
import dev.verbena.roce.rc.Bottleneck.Shape;
import java.time.Duration;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Goodput, fairness and waste on lossy and crowded paths, in virtual time. */
final class CongestionTest {
  private static final ConnectionOptions OPTIONS = ConnectionOptions.defaults();
  private static final int NO_MARKS = Integer.MAX_VALUE;
  private static final int MIB = 1 << 20;

  /** 400 Mbit/s, in bytes a nanosecond. */
  private static final double RATE = 0.05;

  @ParameterizedTest
  @CsvSource({
    "WRITE, 1, 0.001",
    "WRITE, 1, 0.01",
    "WRITE, 20, 0.001",
    "WRITE, 20, 0.01",
    "READ, 1, 0.01",
    "READ, 20, 0.01"
  })
  void aLossyPathStaysFullAndOnlyWhatIsLostIsSentAgain(Operation kind, long delayMs, double loss) {
    Seeds.each(
        1,
        random -> {
          try (Flows path =
              new Flows(new Shape(RATE, delayMs * MS, loss, 4 * MIB, NO_MARKS), random)) {
            Flows.Flow flow = path.add(kind, MIB, OPTIONS, true);
            path.run(50 * delayMs * MS);
            // A lost read request holds up all behind it for a round trip.
            double share = kind == Operation.READ ? 0.4 : 0.7;
            assertAtLeast(share, path.run((500 + 50 * delayMs) * MS)[0] / RATE, "of the link");
            Bottleneck data = kind == Operation.READ ? path.back : path.forth;
            flow.left = 0;
            path.run(3000 * MS);
            long needed = flow.bytes / Flows.MTU + data.lost + data.overflowed;
            assertAtLeast(0.98, (double) needed / (double) data.sent, "of the packets were needed");
            assertTrue(flow.hasRightBytes());
          }
        });
  }

  @ParameterizedTest
  @CsvSource({"WRITE, 400000", "WRITE, 2000000", "READ, 400000"})
  void eightSendersShareOneReceiver(Operation kind, int queueBytes) {
    Seeds.each(
        1,
        random -> {
          try (Flows path = new Flows(new Shape(0.25, 20_000, 0, queueBytes, NO_MARKS), random)) {
            // The queue is the receiver's socket.
            path.socketBytes = queueBytes;
            DoubleSummaryStatistics rates = crowd(path, kind, true, 1000 * MS);
            assertAtLeast(0.9, rates.getSum() / 0.25, "of the link");
            assertAtLeast(0.5, rates.getMin() / rates.getMax(), "of the fastest");
          }
        });
  }

  @Test
  void sendersThatShareASocketSoonStopOverflowingIt() {
    Seeds.each(
        1,
        random -> {
          try (Flows path = new Flows(new Shape(1, 20_000, 0, 2 * MIB, NO_MARKS), random)) {
            path.socketBytes = 2 * MIB;
            for (int i = 0; i < 8; i++) {
              path.add(Operation.WRITE, MIB, OPTIONS, true);
            }
            path.run(100 * MS);
            long before = path.forth.overflowed;
            assertTrue(before > 0, "The senders never filled the socket");
            assertAtLeast(0.9, Arrays.stream(path.run(200 * MS)).sum(), "of the link");
            assertEquals(before, path.forth.overflowed);
          }
        });
  }

  @ParameterizedTest
  @CsvSource({"WRITE, false", "READ, false", "READ, true"})
  void marksSlowTheSendersBeforeAnythingIsLost(Operation kind, boolean selective) {
    Seeds.each(
        1,
        random -> {
          try (Flows path = new Flows(new Shape(0.25, 20_000, 0, 4 * MIB, 200_000), random)) {
            DoubleSummaryStatistics rates = crowd(path, kind, selective, 200 * MS);
            assertAtLeast(0.7, rates.getSum() / 0.25, "of the link");
            assertEquals(0, path.forth.overflowed + path.back.overflowed);
          }
        });
  }

  @Test
  void aLongPathIsPacedSoThatAShortQueueServesIt() {
    Seeds.each(
        1,
        random -> {
          // The queue holds a seventh of what the path does.
          try (Flows path = new Flows(new Shape(RATE, 20 * MS, 0, 300_000, NO_MARKS), random)) {
            path.add(Operation.WRITE, MIB, OPTIONS, true);
            path.run(1000 * MS);
            assertAtLeast(0.75, path.run(1500 * MS)[0] / RATE, "of the link");
          }
        });
  }

  @Test
  void aPacedSenderMakesUpForTheTimeThatItIsDescheduled() {
    Seeds.each(
        1,
        random -> {
          try (Flows path = new Flows(new Shape(RATE, 20 * MS, 0.001, 4 * MIB, NO_MARKS), random)) {
            Flows.Flow flow = path.add(Operation.WRITE, MIB, OPTIONS, true);
            long before = 0;
            for (int slice = 0; slice < 400; slice++) {
              before = slice == 200 ? flow.bytes : before;
              path.run(4 * MS);
              path.pause(6 * MS);
            }
            assertAtLeast(0.75, (double) (flow.bytes - before) / (2000 * MS * RATE), "of the link");
          }
        });
  }

  @Test
  void aConnectionThatHasSentLittleStillReachesTheLinksRate() {
    Seeds.each(
        1,
        random -> {
          try (Flows path = new Flows(new Shape(RATE, 5 * MS, 0, MIB, NO_MARKS), random)) {
            Flows.Flow flow = path.add(Operation.WRITE, 1 << 16, OPTIONS, true);
            for (int i = 0; i < 100; i++) {
              flow.left = 1;
              path.run(30 * MS);
            }
            flow.left = Long.MAX_VALUE;
            path.run(200 * MS);
            assertAtLeast(0.9, path.run(200 * MS)[0] / RATE, "of the link");
          }
        });
  }

  /** One answer took a second before, as a paused peer's does. That must not stretch the wait. */
  @ParameterizedTest
  @CsvSource({"true, 64", "false, 64", "true, 5", "false, 5"})
  void aLostTailIsSentAgainWithinTheAckTimeout(boolean selective, int timeoutMs) {
    Seeds.each(
        1,
        random -> {
          try (Flows path = new Flows(new Shape(RATE, MS, 0, MIB, NO_MARKS), random)) {
            ConnectionOptions options = OPTIONS.ackTimeout(Duration.ofMillis(timeoutMs));
            Flows.Flow flow = path.add(Operation.WRITE, 4 * Flows.MTU, options, selective);
            flow.left = 20;
            path.run(100 * MS);
            flow.left = 1;
            path.run(3 * MS / 2);
            path.pause(1000 * MS);
            path.run(100 * MS);
            assertEquals(21L * 4 * Flows.MTU, flow.bytes);

            long[] toLose = {1};
            path.forth.loses = packet -> packet.requestsAck() && toLose[0]-- > 0;
            flow.left = 1;
            path.run((timeoutMs + 10) * MS);
            assertEquals(1, path.forth.lost);
            assertEquals(22L * 4 * Flows.MTU, flow.bytes);
          }
        });
  }

  /** The senders start one after another, so the later ones never see an empty queue. */
  private static DoubleSummaryStatistics crowd(
      Flows path, Operation kind, boolean selective, long durationNs) {
    for (int i = 0; i < 8; i++) {
      path.add(kind, 1 << 18, OPTIONS, selective);
      path.run(2 * MS);
    }
    path.run(200 * MS);
    return Arrays.stream(path.run(durationNs)).summaryStatistics();
  }

  private static void assertAtLeast(double least, double actual, String what) {
    assertTrue(actual >= least, () -> actual + " " + what + ", and not " + least);
  }
}
