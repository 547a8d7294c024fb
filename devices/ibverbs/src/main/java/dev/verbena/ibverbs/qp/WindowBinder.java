package dev.verbena.ibverbs.qp;

import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_ZERO_BASED;
import static dev.verbena.ibverbs.binding.Constants.IBV_SEND_SIGNALED;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_SUCCESS;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_WR_FLUSH_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WR_BIND_MW;

import dev.verbena.core.Access;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.core.spi.AbstractWindow;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.ProviderOps;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.binding.Structs.IbvMw;
import dev.verbena.ibverbs.binding.Structs.IbvSendWr;
import dev.verbena.ibverbs.binding.Structs.IbvWc;
import dev.verbena.ibverbs.card.Card;
import dev.verbena.ibverbs.memory.IbverbsDomain;
import dev.verbena.ibverbs.memory.IbverbsRegion;
import dev.verbena.ibverbs.queue.CompletionStore;
import dev.verbena.ibverbs.queue.IbverbsCompletionQueue;
import dev.verbena.ibverbs.queue.SendQueue;
import dev.verbena.ibverbs.queue.WorkId;
import dev.verbena.runtime.Backoff;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * Binds a queue pair's type 2 memory windows. A bind is a request of the send queue, but the user
 * sees neither its place nor its completion.
 */
public final class WindowBinder extends CompletionStore {
  /** A bind waits for the requests before it, which can wait for the peer. */
  private static final long CLOSE_TIMEOUT_NS = TimeUnit.SECONDS.toNanos(1);

  private final ProviderOps ops;
  private final QueuePairOwner owner;
  private final IbverbsCompletionQueue completions;
  private final SendQueue sends;
  private final Duration timeout;

  /** The windows that the card has. Also the lock that keeps a bind and the end apart. */
  private final Set<Handle> windows = new HashSet<>();

  private final AtomicInteger inFlight = new AtomicInteger();
  private volatile long finished;
  private volatile boolean over;
  private long posted;

  WindowBinder(
      Card card,
      QueuePairOwner owner,
      IbverbsCompletionQueue completions,
      SendQueue sends,
      Duration timeout) {
    this.ops = card.ops();
    this.owner = owner;
    this.completions = completions;
    this.sends = sends;
    this.timeout = timeout;
  }

  public AbstractWindow bind(IbverbsRegion region, long offset, long length, Set<Access> access) {
    if (!region.takesWindows()) {
      throw new RdmaException(
          Reason.UNSUPPORTED,
          "A card cannot bind a window to pages that are mapped read-only or on demand",
          "Register the part that the peer may reach as a region of its own, with that access.");
    }
    long mw = ops.allocateWindow(((IbverbsDomain) region.domain()).handle().address());
    if (mw < 0) {
      throw CallFailures.of("make a memory window", (int) -mw);
    }
    Handle window = new Handle(mw, ops::freeWindow, region.handle());
    // The low byte of a key is its owner's to choose, and must change with each bind.
    int oldKey = Memory.getInt(mw + IbvMw.RKEY);
    int key = (oldKey & ~0xff) | ((oldKey + 1) & 0xff);
    boolean zeroBased = AbstractRegion.hasLowAddress(access);
    long start = region.cardAddress() + offset;
    try (Scratch scratch = new Scratch()) {
      long work = scratch.allocate(IbvSendWr.SIZE);
      Memory.putLong(work + IbvSendWr.WR_ID, WorkId.of(WorkId.BIND, posted));
      Memory.putInt(work + IbvSendWr.OPCODE, IBV_WR_BIND_MW);
      Memory.putInt(work + IbvSendWr.SEND_FLAGS, IBV_SEND_SIGNALED);
      Memory.putLong(work + IbvSendWr.BIND_MW__MW, mw);
      Memory.putInt(work + IbvSendWr.BIND_MW__RKEY, key);
      Memory.putLong(work + IbvSendWr.BIND_MW__BIND_INFO__MR, region.handle().address());
      Memory.putLong(work + IbvSendWr.BIND_MW__BIND_INFO__ADDR, start);
      Memory.putLong(work + IbvSendWr.BIND_MW__BIND_INFO__LENGTH, length);
      Memory.putInt(
          work + IbvSendWr.BIND_MW__BIND_INFO__MW_ACCESS_FLAGS,
          IbverbsRegion.remoteFlags(access) | (zeroBased ? IBV_ACCESS_ZERO_BASED : 0));
      post(work, window);
    }
    return new Loan(region, window, new RemoteRegion(zeroBased ? 0 : start, key, length), ++posted);
  }

  /** Ends every loan, as a card may not destroy a queue pair that has windows. */
  void freeWindows() {
    synchronized (windows) {
      over = true;
      windows.forEach(Handle::close);
      windows.clear();
    }
  }

  @Override
  public void complete(long position, long completion) {
    finished = position + 1;
    inFlight.decrementAndGet();
    completions.sparePlaces().release();
    int status = Memory.getInt(completion + IbvWc.STATUS);
    if (status == IBV_WC_WR_FLUSH_ERR || (status != IBV_WC_SUCCESS && owner.user().isClosed())) {
      owner.trouble(null);
    } else if (status != IBV_WC_SUCCESS) {
      owner.trouble(
          new RdmaException(
              Reason.SYSTEM_ERROR,
              "The card could not bind a window on " + owner.user().place(),
              "Keep a window and its region open until the requests posted before the bind have completed."));
    }
  }

  @Override
  public void abandon() {
    completions.sparePlaces().release(inFlight.getAndSet(0));
  }

  /** Posts the bind and keeps the window, or frees it if the connection has ended. */
  private void post(long work, Handle window) {
    if (!await(completions.sparePlaces()::tryAcquire, TimeUnit.NANOSECONDS.convert(timeout))) {
      window.close();
      throw new RdmaException(
          Reason.TIMED_OUT,
          "%d earlier binds have waited %d ms behind unfinished requests"
              .formatted(Card.SPARE_PLACES, timeout.toMillis()),
          "Let the send queue's requests complete before binding more windows.");
    }
    synchronized (windows) {
      inFlight.incrementAndGet();
      if (!over && sends.postAside(work)) {
        windows.add(window);
        return;
      }
      // The end may have given back this place with the others.
      if (inFlight.getAndUpdate(count -> Math.max(0, count - 1)) > 0) {
        completions.sparePlaces().release();
      }
    }
    window.close();
  }

  private boolean await(BooleanSupplier condition, long timeoutNs) {
    return condition.getAsBoolean()
        || Backoff.await(
            () -> {
              completions.collect();
              return condition.getAsBoolean();
            },
            timeoutNs);
  }

  private final class Loan extends AbstractWindow {
    private final Handle window;
    private final RemoteRegion remote;
    private final long boundAt;

    Loan(IbverbsRegion region, Handle window, RemoteRegion remote, long boundAt) {
      super(region);
      this.window = window;
      this.remote = remote;
      this.boundAt = boundAt;
    }

    @Override
    public RemoteRegion remote() {
      return remote;
    }

    @Override
    protected void release() {
      // A bind that finds its window gone fails, and takes the connection with it.
      await(() -> finished >= boundAt || over || owner.user().isClosed(), CLOSE_TIMEOUT_NS);
      synchronized (windows) {
        if (windows.remove(window)) {
          window.close();
        }
      }
    }
  }
}
