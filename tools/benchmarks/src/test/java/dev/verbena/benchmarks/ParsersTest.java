package dev.verbena.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.benchmarks.Measurement.Figure;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Each sample has the tool's layout, with a different number in every column. */
final class ParsersTest {
  private static final String UCX =
      """
      |     Test     | # iterations | 50.0%ile | average | overall |  average |  overall |
      +--------------+--------------+----------+---------+---------+----------+----------+
                           7000      0.061     0.070     0.065      109.00     117.00     14000000    15300000
      """;

  @Test
  void ucxGivesTheRateOfTheWholeRun() throws IOException {
    assertEquals(15_300_000, Ucx.perSecond(UCX));
  }

  @Test
  void ucxGivesTheMeanOfTheWholeRunWithMoreDigitsThanItPrints() throws IOException {
    assertEquals(0.06536, Ucx.meanUs(UCX), 1e-5);
  }

  @Test
  void ucxKeepsThePrintedMeanWhenTheRateIsNotItsReciprocal() throws IOException {
    assertEquals(0.065, Ucx.meanUs(UCX.replace("15300000", "7650000")));
  }

  @Test
  void libfabricGivesTheTimeOfOneTransfer() throws IOException {
    String output =
        """
        bytes   #sent   #ack     total       time     MB/sec    usec/xfer   Mxfers/sec
        8       700k    =700k    10m         0.62s     18.00       0.44       2.25
        """;
    assertEquals(0.44, Libfabric.meanUs(output));
  }

  @Test
  void iperfGivesWhatTheReceiverSawInDecimalGigabytes() throws IOException {
    String output =
        """
        [  5]   0.00-0.70   sec  3.42 GBytes  42000 Mbits/sec    0             sender
        [  5]   0.00-0.73   sec  3.42 GBytes  40000 Mbits/sec                  receiver
        """;
    assertEquals(5.0, Iperf.gbPerSecond(output));
  }

  @Test
  void verbenaGivesTheKeyAskedForAndItsAllocation() throws IOException {
    String json = "{\"mops\":41.5,\"mean_us\":0.024,\"allocated_bytes_per_op\":0.002}";
    assertEquals(new Figure(0.024, 0.002), Verbena.parse(json, "mean_us"));
  }

  @Test
  void outputWithNoFigureFailsAndIsQuoted() {
    IOException failure = assertThrows(IOException.class, () -> Ucx.perSecond("no transport"));
    assertTrue(failure.getMessage().contains("no transport"), failure.getMessage());
  }
}
