package dev.verbena.transport;

import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.Limit;
import dev.verbena.core.support.Spin;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A transport's share of one device: a domain, and one completion queue for all its peers. A lane
 * that has gone quiet is armed and then skipped, so it costs the busy ones nothing.
 */
final class Lane implements Consumer<Completion> {

  private final Device device;
  private final Domain domain;
  private final CompletionQueue completions;
  private final ConnectionOptions connections;
  private final Spin spin = new Spin();
  private final long spinNs;
  final long maxMessage;
  final long maxReadPieces;
  private volatile boolean armed;

  // The polling thread's own.
  private long emptyPolls;
  private long quietSinceNs;

  Lane(Device device, TransportOptions options, Poller poller) {
    this.device = device;
    ConnectionOptions asked = options.connection;
    // A read that is split has a place for each piece.
    int sendDepth = asked.sendDepth() + asked.maxPieces() - 1;
    long capacity = (long) options.maxPeers * (sendDepth + asked.receiveDepth());
    completions =
        device.newCompletionQueue(
            (int)
                Math.min(
                    capacity + SharedReceives.MOST, device.limit(Limit.COMPLETION_QUEUE_CAPACITY)));
    domain = device.newDomain();
    connections = asked.sendDepth(sendDepth).domain(domain).completions(completions);
    spinNs = TimeUnit.NANOSECONDS.convert(options.spin);
    maxMessage = device.limit(Limit.MESSAGE_SIZE);
    maxReadPieces = device.limit(Limit.READ_PIECES);
    completions.onReady(
        () -> {
          armed = false;
          poller.wake();
        });
  }

  Device device() {
    return device;
  }

  Domain domain() {
    return domain;
  }

  ConnectionOptions connections() {
    return connections;
  }

  boolean isArmed() {
    return armed;
  }

  /** Polls once, and returns whether to come back without sleeping. */
  boolean turn() {
    if (armed) {
      return false;
    }
    if (completions.poll(this) > 0) {
      emptyPolls = 0;
    } else if (spin.isTurnOver(++emptyPolls) || spinNs == 0) {
      considerSleep();
    } else {
      Thread.onSpinWait();
    }
    return true;
  }

  /** Puts off sleep, since an answer is on its way. */
  void stayAwake() {
    emptyPolls = 0;
  }

  /** Polls until nothing is left or a condition holds. */
  void drain(BooleanSupplier enough) {
    // However busy other peers are, what was in the queue is out after this many.
    int left = completions.capacity();
    for (int polled = 1; polled > 0 && left > 0 && !enough.getAsBoolean(); left -= polled) {
      polled = completions.poll(this);
    }
  }

  @Override
  public void accept(Completion completion) {
    if (completion.queuePair().attachment() instanceof Link link) {
      link.completed(completion);
    }
  }

  private void considerSleep() {
    long nowNs = System.nanoTime();
    if (emptyPolls <= Spin.POLLS_PER_CLOCK_READ) {
      quietSinceNs = nowNs;
    }
    if (nowNs - quietSinceNs >= spinNs) {
      emptyPolls = 0;
      armed = true;
      if (!completions.arm()) {
        armed = false;
      }
    } else {
      spin.letOthersRun();
    }
  }

  void closeQueue() {
    completions.close();
  }
}
