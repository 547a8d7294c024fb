package dev.verbena.benchmarks.programs;

import dev.verbena.cli.support.WarmUp;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;

/** What the programs share: a warm-up like that of {@code verbena bench}, and their two lines. */
final class Harness {
  static final int LARGE = 1 << 20;
  static final int MESSAGE = 64;

  private static final Duration WARM_UP = Duration.ofMillis(900);
  private static final double WARM_UP_ROUND_SECONDS = 0.03;
  private static final com.sun.management.ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(com.sun.management.ThreadMXBean.class);

  /** Something to time. */
  interface Step {
    void run() throws Exception;
  }

  /** Steps in a second, and the heap bytes that this process allocated for each. */
  record Pace(double perSecond, double allocated) {
    /** Prints GB/s, for steps of so many operations of a size. */
    void printBandwidth(int operations, long size) {
      print(perSecond * operations * (double) size / 1e9, operations);
    }

    /** Prints millions a second. */
    void printRate(int operations) {
      print(perSecond * operations / 1e6, operations);
    }

    /** Prints the microseconds of half a round trip. */
    void printLatency(int roundTrips) {
      print(1e6 / (perSecond * roundTrips * 2), roundTrips);
    }

    void printRoundTrip(int roundTrips) {
      print(1e6 / (perSecond * roundTrips), roundTrips);
    }

    private void print(double figure, int operations) {
      System.out.println("figure " + figure + " " + allocated / operations);
    }
  }

  private Harness() {}

  /** Times a step for as many seconds as a program's last argument says. */
  static Pace time(String[] arguments, Step step) throws Exception {
    return time(arguments, step, () -> {});
  }

  /** Times a step, and with it a last one that waits for its effects. */
  static Pace time(String[] arguments, Step step, Step settle) throws Exception {
    for (WarmUp warmUp = new WarmUp(WARM_UP); !warmUp.isOver(0); ) {
      round(step, settle, WARM_UP_ROUND_SECONDS);
    }
    return round(step, settle, Double.parseDouble(arguments[arguments.length - 1]));
  }

  /** Times a long step, after a run of it as a warm-up. */
  static Pace once(Step step) throws Exception {
    step.run();
    return round(step, () -> {}, 0);
  }

  static boolean isServer(String[] arguments) {
    return arguments.length == 1;
  }

  /** Returns where a program's server is, or is to be. */
  static InetSocketAddress server(String[] arguments) {
    return new InetSocketAddress(
        InetAddress.getLoopbackAddress(), isServer(arguments) ? 0 : Integer.parseInt(arguments[1]));
  }

  /** Says how to reach this program, which from now on ends when its parent does. */
  static void ready(Object how) {
    Thread.ofPlatform().start(Harness::exitWithParent);
    System.out.println("ready " + how);
  }

  /** Ends the program in failure unless its data arrived intact. */
  static void verify(boolean intact) {
    if (!intact) {
      System.err.println("The data did not arrive intact");
      System.exit(1);
    }
  }

  /** Takes the result of a post, for which the program has left room. */
  static void posted(boolean taken) {
    if (!taken) {
      throw new IllegalStateException("A queue is full");
    }
  }

  private static Pace round(Step step, Step settle, double seconds) throws Exception {
    long allocated = THREADS.getTotalThreadAllocatedBytes();
    long start = System.nanoTime();
    long lengthNs = (long) (seconds * 1e9);
    long steps = 0;
    do {
      step.run();
      steps++;
    } while (System.nanoTime() - start < lengthNs);
    settle.run();
    double perSecond = (double) steps * 1e9 / (double) (System.nanoTime() - start);
    allocated = THREADS.getTotalThreadAllocatedBytes() - allocated;
    return new Pace(perSecond, (double) allocated / (double) steps);
  }

  private static void exitWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException _) {
      // A broken pipe says the same as a closed one.
    }
    System.exit(0);
  }
}
