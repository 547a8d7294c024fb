package dev.verbena.cli.bench;

import dev.verbena.cli.support.Progress;
import dev.verbena.cli.support.WarmUp;
import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** The end that chooses the tests, warms them up and times them. */
final class BenchClient implements AutoCloseable {

  private static final long WARM_UP_ROUND_NS = TimeUnit.MILLISECONDS.toNanos(20);

  /** A short test gets a short warm-up: at most this many operations for each timed one. */
  private static final int WARM_UP_RATIO = 10;

  private final Device device;
  private final InetSocketAddress server;
  private final Control control;
  private long serverCompiledMs;

  BenchClient(Device device, InetSocketAddress server) throws InterruptedException {
    this.device = device;
    this.server = server;
    control = new Control(device);
    control.connection().connect(server);
    if (!Control.greets(control.connection().privateData(), Control.Purpose.CONTROL)) {
      throw control.stranger();
    }
  }

  /** Runs a test: so many operations if that is given, else as many as take about so long. */
  Result run(Plan plan, OptionalLong iterations, Duration warmUp, Duration length)
      throws InterruptedException {
    try (TimedLoop timedLoop = TimedLoop.open(device, plan, true);
        Progress _ = new Progress(plan.title() + ", operations:", () -> timedLoop.link.posted)) {
      new Offer(plan, timedLoop.exposed()).writeTo(control.compose(Control.Kind.OPEN));
      control.send();
      timedLoop.aimAt(
          Offer.region(control.expect(Control.Kind.OPENED, false)).orElseThrow(control::stranger));
      timedLoop.link.connection.connect(server);
      try {
        return measure(timedLoop, iterations, new WarmUp(warmUp), length);
      } catch (InterruptedException e) {
        System.err.printf("%s: stopped after %d operations%n", plan.title(), timedLoop.link.posted);
        throw e;
      }
    }
  }

  /** Tells the server that all went as planned, and waits for it to leave. */
  void finish() throws InterruptedException {
    try {
      control.send(Control.Kind.GOODBYE);
    } catch (RdmaException _) {
      // The server may disconnect before its device has acknowledged the message.
    }
    control.connection().awaitDisconnect(Link.PATIENCE);
  }

  @Override
  public void close() {
    control.close();
  }

  private Result measure(
      TimedLoop timedLoop, OptionalLong iterations, WarmUp warming, Duration length)
      throws InterruptedException {
    double budget =
        iterations.isPresent()
            ? (double) WARM_UP_RATIO * (double) iterations.getAsLong()
            : Double.MAX_VALUE;
    double bestRate = 0;
    for (long count = 1; (double) count <= budget && !warming.isOver(serverCompiledMs); ) {
      Result warmUp = round(timedLoop, count);
      if (!warmUp.verified()) {
        return warmUp;
      }
      budget -= (double) count;
      bestRate = Math.max(bestRate, (double) count / (double) Math.max(1, warmUp.elapsedNs()));
      if (warmUp.elapsedNs() < WARM_UP_ROUND_NS) {
        // Odd counts, so that the paths for a part of a lap or a group get compiled too.
        count = 2 * count + 1;
      }
    }
    return round(
        timedLoop, iterations.orElse(Math.max(1, (long) (bestRate * (double) length.toNanos()))));
  }

  private Result round(TimedLoop timedLoop, long count) throws InterruptedException {
    Overheads overheads = new Overheads(timedLoop.link.connection);
    timedLoop.prepare(count);
    control.compose(Control.Kind.ROUND).putLong(count);
    control.send();
    control.expect(Control.Kind.READY, false);

    overheads.start();
    long elapsedNs = timedLoop.run(count);
    overheads.stop();

    control.send(Control.Kind.STOP);
    ByteBuffer report = control.expect(Control.Kind.REPORT, false);
    serverCompiledMs = report.getLong();
    boolean verified = report.get() != 0 && timedLoop.verify();
    return new Result(
        timedLoop.plan,
        count,
        elapsedNs,
        overheads.allocated + report.getLong(),
        overheads.staged + report.getLong(),
        verified,
        timedLoop instanceof LatencyLoop timed ? Optional.of(timed.trips()) : Optional.empty());
  }
}
