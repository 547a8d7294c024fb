package dev.verbena.cli.rds;

import com.sun.management.OperatingSystemMXBean;
import dev.verbena.cli.rds.Stress.Flag;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts what the tasks of {@code rds-stress} do, and prints it in rds-tools' columns. */
final class StressReport {
  private static final int BUCKETS = 16;
  private static final String COLUMNS = "%4d %6.0f %6.0f %10.2f %10.2f %10.2f %7.2f %8.2f %5.2f";

  /** What is printed beside the table. These stay at the end that was given them. */
  record Extras(boolean cpu, boolean histogram, long outliersUs) {}

  private enum Count {
    REQUESTS_SENT,
    REQUESTS_RECEIVED,
    ANSWERS_SENT,
    ANSWERS_RECEIVED,
    TRANSFERS_IN,
    TRANSFERS_OUT,
    SEND_NS,
    ROUND_TRIP_NS
  }

  private final Stress stress;
  private final Extras extras;
  private final LongAdder[] counts = adders(Count.values().length);
  private final LongAdder[] histogram = adders(BUCKETS);
  private final @Nullable OperatingSystemMXBean system;
  private long[] atStart = new long[counts.length];
  private long[] atLastRow = atStart;
  private long startNs = System.nanoTime();
  private long lastRowNs = startNs;
  private double cpuSum;
  private int rows;

  StressReport(Stress stress, Extras extras) {
    this.stress = stress;
    this.extras = extras;
    system = extras.cpu ? ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class) : null;
  }

  void requestSent(long tookNs) {
    add(Count.REQUESTS_SENT, 1);
    add(Count.SEND_NS, tookNs);
  }

  void requestReceived() {
    add(Count.REQUESTS_RECEIVED, 1);
  }

  void answerSent() {
    add(Count.ANSWERS_SENT, 1);
  }

  void answerReceived(long roundTripNs) {
    add(Count.ANSWERS_RECEIVED, 1);
    add(Count.ROUND_TRIP_NS, roundTripNs);
    long micros = roundTripNs / 1000;
    if (extras.histogram) {
      histogram[Math.clamp(63 - Long.numberOfLeadingZeros(micros), 0, BUCKETS - 1)].increment();
    }
    if (micros > extras.outliersUs) {
      System.err.println("A round trip took " + micros + " us");
    }
  }

  /** Counts an RDMA operation of either end's, by the way that its bytes went. */
  void moved(boolean in) {
    add(in ? Count.TRANSFERS_IN : Count.TRANSFERS_OUT, 1);
  }

  /** Returns how many messages have come. */
  long received() {
    return sum(Count.REQUESTS_RECEIVED) + sum(Count.ANSWERS_RECEIVED);
  }

  /** Prints the head, and measures from now. */
  void start() {
    if (stress.has(Flag.SHOW_PARAMS)) {
      System.out.printf(
          "Options:%n  Tasks      %d%n  Req size   %d%n  ACK size   %d%n  RDMA size  %d%n%n",
          stress.tasks(), stress.request(), stress.answer(), stress.rdma());
    }
    if (stress.has(Flag.SHOW_PERFDATA)) {
      System.out.println(
          "::nr_tasks:count,req_size:bytes,ack_size:bytes,rdma_size:bytes,req_sent:count,"
              + "thruput:kB/s,thruput_mbi:kB/s,thruput_mbo:kB/s,tx_delay:microseconds,"
              + "rtt:microseconds,cpu:percent");
    } else {
      System.out.printf(
          "%4s %6s %6s %10s %10s %10s %7s %8s %5s%n",
          "tsks", "tx/s", "rx/s", "tx+rx K/s", "mbi K/s", "mbo K/s", "tx us/c", "rtt us", "cpu %");
    }
    var _ = cpu();
    atLastRow = atStart = snapshot();
    lastRowNs = startNs = System.nanoTime();
  }

  /** Prints the rates since the last row, if a second has passed. */
  void tick() {
    long now = System.nanoTime();
    if (now - lastRowNs >= 1_000_000_000) {
      long[] current = snapshot();
      double cpu = cpu();
      if (!stress.has(Flag.SUMMARY_ONLY)) {
        System.out.println(
            row(
                stress.has(Flag.SHOW_PERFDATA) ? valuesFormat() : COLUMNS,
                atLastRow,
                current,
                now - lastRowNs,
                cpu));
      }
      atLastRow = current;
      lastRowNs = now;
      cpuSum += cpu;
      rows++;
    }
  }

  /** Returns the row of the averages up to now. */
  String average() {
    double cpu = rows == 0 ? cpu() : cpuSum / rows;
    return row(COLUMNS, atStart, snapshot(), System.nanoTime() - startNs, cpu) + "  (average)";
  }

  void finish(String average) {
    System.out.printf(
        "%d requests on %d task(s)%n",
        sum(Count.ANSWERS_SENT) + sum(Count.ANSWERS_RECEIVED), stress.tasks());
    if (!stress.has(Flag.SUMMARY_ONLY)) {
      System.out.println("-".repeat(45));
    }
    System.out.println(average);
    if (extras.histogram) {
      System.out.printf("%nRTT histogram%n%-17s %10s%n", "RTT (us)", "Count");
      for (int i = 0; i < BUCKETS; i++) {
        System.out.printf(
            "[%6d - %6s] %10d%n", 1 << i, i + 1 < BUCKETS ? 2 << i : "", histogram[i].sum());
      }
    }
  }

  /** It takes the same figures as {@link #COLUMNS}, and leaves the third out. */
  private String valuesFormat() {
    return "::%1$d,"
        + (stress.request() + "," + stress.answer() + "," + stress.rdma())
        + ",%2$.0f,%4$f,%5$f,%6$f,%7$f,%8$f,"
        + (extras.cpu ? "%9$f" : "0");
  }

  private String row(String format, long[] from, long[] to, long nanos, double cpu) {
    double[] each = new double[from.length];
    Arrays.setAll(each, i -> (double) (to[i] - from[i]));
    double perSecond = 1e9 / (double) Math.max(1, nanos);
    double sent = each[Count.REQUESTS_SENT.ordinal()];
    double received = each[Count.REQUESTS_RECEIVED.ordinal()];
    double answered = each[Count.ANSWERS_RECEIVED.ordinal()];
    double bytes =
        (sent + received) * stress.request()
            + (answered + each[Count.ANSWERS_SENT.ordinal()]) * stress.answer();
    return String.format(
        Locale.ROOT,
        format,
        stress.tasks(),
        sent * perSecond,
        received * perSecond,
        bytes * perSecond / 1024,
        each[Count.TRANSFERS_IN.ordinal()] * stress.transfer() * perSecond / 1024,
        each[Count.TRANSFERS_OUT.ordinal()] * stress.transfer() * perSecond / 1024,
        each[Count.SEND_NS.ordinal()] / 1000 / Math.max(1, sent),
        each[Count.ROUND_TRIP_NS.ordinal()] / 1000 / Math.max(1, answered),
        cpu);
  }

  /** Returns the host's load in percent since the last call, or -1 as rds-tools does without -c. */
  private double cpu() {
    return system == null ? -1 : 100 * system.getCpuLoad();
  }

  private void add(Count count, long amount) {
    counts[count.ordinal()].add(amount);
  }

  private long sum(Count count) {
    return counts[count.ordinal()].sum();
  }

  private long[] snapshot() {
    return Stream.of(counts).mapToLong(LongAdder::sum).toArray();
  }

  private static LongAdder[] adders(int count) {
    return Stream.generate(LongAdder::new).limit(count).toArray(LongAdder[]::new);
  }
}
