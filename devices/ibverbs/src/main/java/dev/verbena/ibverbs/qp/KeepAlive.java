package dev.verbena.ibverbs.qp;

import static dev.verbena.ibverbs.binding.Constants.IBV_SEND_SIGNALED;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_SUCCESS;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_WR_FLUSH_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WR_RDMA_WRITE;

import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import dev.verbena.core.spi.AbstractQueuePair;
import dev.verbena.core.spi.Failures;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.binding.Structs.IbvSendWr;
import dev.verbena.ibverbs.binding.Structs.IbvSge;
import dev.verbena.ibverbs.binding.Structs.IbvWc;
import dev.verbena.ibverbs.queue.CompletionStore;
import dev.verbena.ibverbs.queue.IbverbsCompletionQueue;
import dev.verbena.ibverbs.queue.SendQueue;
import dev.verbena.ibverbs.queue.WorkId;
import dev.verbena.runtime.Timer;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Probes a connection's peer with a write of no bytes, once in each {@code peerTimeout}. A card
 * notices a dead host only while a request is under way, so a program that only waits would wait
 * for ever. Such a write names no memory, and neither program sees it.
 */
final class KeepAlive extends CompletionStore {
  private static final long RETRY_NS = 100_000_000;

  private final QueuePairOwner owner;
  private final IbverbsCompletionQueue completions;
  private final SendQueue sends;
  private final boolean iwarp;
  private final long periodNs;
  private final Timer timer;
  private final AtomicBoolean inFlight = new AtomicBoolean();
  private boolean over;

  /** Whether the timer is set only to look for a probe's answer. For the device's thread. */
  private boolean looking;

  KeepAlive(
      IbverbsDevice device,
      QueuePairOwner owner,
      IbverbsCompletionQueue completions,
      SendQueue sends,
      Duration period) {
    this.owner = owner;
    this.completions = completions;
    this.sends = sends;
    iwarp = device.card().isIwarp();
    // Longer ones would overflow a deadline.
    periodNs = Math.clamp(TimeUnit.NANOSECONDS.convert(period), RETRY_NS, Long.MAX_VALUE / 4);
    timer = new Timer(device.loop(), this::tick);
  }

  synchronized void start() {
    if (!over) {
      timer.fireWithin(periodNs);
    }
  }

  synchronized void stop() {
    over = true;
    timer.cancel();
  }

  @Override
  public void complete(long position, long completion) {
    abandon();
    int status = Memory.getInt(completion + IbvWc.STATUS);
    if (status == IBV_WC_WR_FLUSH_ERR) {
      owner.trouble(null);
    } else if (status != IBV_WC_SUCCESS) {
      owner.trouble(
          Failures.peerLost(
              ((Connection) owner.user()).remoteAddress(), "it did not answer a probe"));
    }
  }

  @Override
  public void abandon() {
    if (inFlight.getAndSet(false)) {
      completions.sparePlaces().release();
    }
  }

  private synchronized void tick() {
    if (over) {
      return;
    }
    boolean noPlace = false;
    if (looking) {
      // The program may never poll.
      completions.collect();
    } else if (isDue()) {
      noPlace = !completions.sparePlaces().tryAcquire();
      if (!noPlace) {
        post();
      }
    }
    looking = inFlight.get();
    timer.fireWithin(looking || noPlace ? RETRY_NS : periodNs);
  }

  /** A request under way is a probe itself. On iWARP, the end that accepted may not send first. */
  private boolean isDue() {
    AbstractQueuePair user = owner.user();
    return sends.isQuiet() && (!iwarp || sends.hasSent() || user.count(Counter.RECEIVES) != 0);
  }

  private void post() {
    try (Scratch scratch = new Scratch()) {
      long work = scratch.allocate(IbvSendWr.SIZE);
      Memory.putLong(work + IbvSendWr.WR_ID, WorkId.of(WorkId.PROBE, 0));
      Memory.putInt(work + IbvSendWr.OPCODE, IBV_WR_RDMA_WRITE);
      Memory.putInt(work + IbvSendWr.SEND_FLAGS, IBV_SEND_SIGNALED);
      // As in a WorkList, iWARP gets one piece of no bytes.
      Memory.putLong(work + IbvSendWr.SG_LIST, scratch.allocate(IbvSge.SIZE));
      Memory.putInt(work + IbvSendWr.NUM_SGE, iwarp ? 1 : 0);
      inFlight.set(true);
      if (!sends.postAside(work)) {
        abandon();
      }
    }
  }
}
