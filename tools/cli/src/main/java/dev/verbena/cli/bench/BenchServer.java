package dev.verbena.cli.bench;

import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.WarmUp;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The end that runs whatever tests one client asks for. */
final class BenchServer {
  private final Device device;
  private final Listener listener;
  private @Nullable TimedLoop timedLoop;
  private int tests;
  private long operations;
  private boolean intact = true;

  BenchServer(Device device, Listener listener) {
    this.device = device;
    this.listener = listener;
  }

  /** Waits for a client, for as long as it takes, and serves it. */
  void serve() throws InterruptedException {
    try (Control control = new Control(device)) {
      Optional<ConnectionRequest> request = Optional.empty();
      while (request.isEmpty()) {
        request = nextRequest(Control.Purpose.CONTROL);
      }
      control.connection().accept(request.get());
      converse(control);
    } finally {
      closeLoop();
    }
    checkIntact();
  }

  /** Fails if any round so far brought this end the wrong data. */
  void checkIntact() {
    if (!intact) {
      throw Failures.corrupt("the server's memory does not hold what the client sent");
    }
  }

  /** Returns what has been served so far, in words. */
  String totals() {
    return "Served %d test(s): %d operations, warm-up included".formatted(tests, operations);
  }

  private void converse(Control control) throws InterruptedException {
    while (true) {
      switch (control.receive(false)) {
        case OPEN -> open(control);
        case ROUND -> round(control);
        case GOODBYE -> {
          return;
        }
        default -> throw control.stranger();
      }
    }
  }

  private void open(Control control) throws InterruptedException {
    closeLoop();
    Offer offer = Offer.from(control.fields()).orElseThrow(control::stranger);
    TimedLoop opened;
    try {
      opened = TimedLoop.open(device, offer.plan(), false);
    } catch (RdmaException e) {
      control.sendFailure(e.problem());
      control.connection().awaitDisconnect(Link.PATIENCE);
      throw e;
    }
    timedLoop = opened;
    opened.aimAt(offer.region());
    control.compose(Control.Kind.OPENED).put(opened.exposed().toBytes());
    control.send();
    opened.link.connection.accept(awaitTestConnection(control.connection()));
    tests++;
  }

  private ConnectionRequest awaitTestConnection(Connection control) throws InterruptedException {
    long start = System.nanoTime();
    while (control.state() == Connection.State.CONNECTED) {
      Optional<ConnectionRequest> request = nextRequest(Control.Purpose.TEST);
      if (request.isPresent()) {
        return request.get();
      } else if (System.nanoTime() - start > Link.PATIENCE.toNanos()) {
        throw Failures.silent(control, Link.PATIENCE);
      }
    }
    throw Failures.ended(control);
  }

  /** Waits a moment for a request, and rejects one that is for anything else. */
  private Optional<ConnectionRequest> nextRequest(Control.Purpose purpose)
      throws InterruptedException {
    Optional<ConnectionRequest> request = listener.await(Duration.ofSeconds(1));
    if (request.isPresent() && !Control.greets(request.get().privateData(), purpose)) {
      request.get().close();
      return Optional.empty();
    }
    return request;
  }

  private void round(Control control) throws InterruptedException {
    TimedLoop current = timedLoop;
    long count = control.fields().getLong();
    if (current == null || count < 1) {
      throw control.stranger();
    }
    Overheads overheads = new Overheads(current.link.connection);
    current.prepare(count);

    overheads.start();
    control.send(Control.Kind.READY);
    current.run(count);
    control.expect(Control.Kind.STOP, true);
    overheads.stop();

    boolean verified = current.verify();
    intact &= verified;
    operations += count;
    control
        .compose(Control.Kind.REPORT)
        .putLong(WarmUp.compiledMs())
        .put((byte) (verified ? 1 : 0))
        .putLong(overheads.allocated)
        .putLong(overheads.staged);
    control.send();
  }

  private void closeLoop() {
    if (timedLoop != null) {
      timedLoop.close();
      timedLoop = null;
    }
  }
}
