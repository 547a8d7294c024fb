package dev.verbena.rds;

import dev.verbena.rds.engine.Port;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.NodePoller;
import dev.verbena.runtime.Signal;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A socket's port, and the waits on it. All calls are made under the node's lock. */
final class Waiting implements Port.Owner {
  final Port port;
  final BooleanSupplier forMessage;
  final BooleanSupplier forNotification;
  final BooleanSupplier forRoom;
  final BooleanSupplier forAcknowledgements;

  private final NodePoller poller;
  private final Mappings mappings;
  private final Signal changed = new Signal();
  private @Nullable Beacon beacon;
  private boolean refused;
  private boolean closed;

  Waiting(Node node, int number, int limit, Mappings mappings) {
    this.mappings = mappings;
    poller = node.poller();

    Port bound = node.ports().bind(number, limit, this);
    port = bound;
    forMessage = () -> bound.messages() > 0 || isOver();
    forNotification = () -> bound.outcomes() > 0 || isOver();
    forRoom = () -> !bound.wantsRoom() || isOver();
    forAcknowledgements = () -> bound.unfinished() == 0 || isOver();
  }

  @Override
  public void changed() {
    changed.signalAll();
    showLevel();
  }

  @Override
  public void used(int key) {
    mappings.used(key);
  }

  /** Throws if the socket is closed, or has a failure to report. */
  void check() {
    if (closed) {
      throw RdsNode.closedFailure("socket");
    }
    if (port.hasFailure()) {
      try {
        port.reportFailure();
      } finally {
        showLevel();
      }
    }
  }

  /** Returns whether the condition holds, now or after one look at the device. */
  boolean test(BooleanSupplier ready) {
    if (!ready.getAsBoolean()) {
      poller.poll();
    }
    check();
    return ready.getAsBoolean();
  }

  boolean await(BooleanSupplier ready, long timeoutNs) throws InterruptedException {
    boolean came = ready.getAsBoolean() || poller.await(ready, changed, timeoutNs);
    check();
    return came;
  }

  /** Waits for the next offer of room, which another thread's refusal cannot hide. */
  boolean awaitOffer(long timeoutNs) throws InterruptedException {
    long seen = port.offers();
    return await(() -> port.offers() != seen || isOver(), timeoutNs);
  }

  /** Notes whether the last send that would not wait was refused. */
  void refused(boolean last) {
    refused = last;
    showLevel();
  }

  SelectableChannel channel() throws IOException {
    check();
    Beacon own = beacon != null ? beacon : new Beacon();
    beacon = own;
    showLevel();
    return own.channel();
  }

  void showLevel() {
    if (beacon != null) {
      beacon.set(
          port.messages() > 0
              || port.outcomes() > 0
              || port.hasFailure()
              || (refused && !port.wantsRoom()));
    }
  }

  /** Returns whether it was open. */
  boolean close() {
    if (closed) {
      return false;
    }
    closed = true;
    port.close();
    changed.signalAll();
    if (beacon != null) {
      beacon.close();
    }
    return true;
  }

  private boolean isOver() {
    return closed || port.hasFailure();
  }
}
