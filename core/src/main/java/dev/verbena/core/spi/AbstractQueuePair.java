package dev.verbena.core.spi;

import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Counter;
import dev.verbena.core.QueuePair;
import dev.verbena.core.ReceiveWork;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What connections and datagram endpoints share: their queues, receives, counters and closing. */
public abstract class AbstractQueuePair extends Resource implements QueuePair {
  private static final AtomicLong SERIAL = new AtomicLong();

  private final long serial = SERIAL.incrementAndGet();
  private final ConnectionSetup setup;
  private final Counters counters = new Counters();
  private final ReceiveRequest receive;
  private final boolean sharesReceives;
  private volatile @Nullable Object attachment;

  AbstractQueuePair(String kind, ConnectionSetup setup) {
    super(kind, setup.device());
    this.setup = setup;
    sharesReceives = setup.sharedReceives() != null;
    receive =
        new ReceiveRequest(setup.domain(), setup.options().maxPieces()) {
          @Override
          boolean submit() {
            checkOpen();
            return postReceive(this);
          }

          @Override
          int submit(int count, long stride) {
            checkOpen();
            return count == 0 ? 0 : postReceives(this, count, stride);
          }
        };
  }

  /**
   * Queues a request, or returns false and starts any batch if there is no room. After the end, the
   * request is flushed. It can race with {@link #release}, and must then either flush the request
   * or throw {@link Failures#closed}.
   */
  protected abstract boolean postSend(SendRequest request);

  /** Queues a receive, in any stage, on the same terms as {@link #postSend}. */
  protected abstract boolean postReceive(ReceiveRequest request);

  /**
   * Queues as many receives of a checked burst as there is room for, and returns how many. The
   * request is the first, and {@link ReceiveRequest#advance} makes it the next.
   */
  protected abstract int postReceives(ReceiveRequest request, int count, long stride);

  /** Returns about how many requests hold a place in the send queue. Any thread, with no lock. */
  protected abstract int sendsQueued();

  /** Returns the same of its own receive queue. */
  protected abstract int receivesQueued();

  /** Names it for a message, to follow "on". */
  public abstract String place();

  /** Throws unless the send queue may be used. */
  abstract void checkCanSend();

  /** Returns the counters, of which the device keeps those that posting and polling do not. */
  public final Counters counters() {
    return counters;
  }

  @Override
  public final ReceiveWork receiveWork(long id) {
    if (sharesReceives) {
      throw new IllegalStateException(
          "Post this queue pair's receives to its shared receive queue");
    }
    return receive.begin(id);
  }

  @Override
  public final CompletionQueue completions() {
    if (setup.sendCompletions() != setup.receiveCompletions()) {
      throw new IllegalStateException(
          "This queue pair has two completion queues: use sendCompletions or receiveCompletions");
    }
    return setup.sendCompletions();
  }

  @Override
  public final CompletionQueue sendCompletions() {
    return setup.sendCompletions();
  }

  @Override
  public final CompletionQueue receiveCompletions() {
    return setup.receiveCompletions();
  }

  @Override
  public final AbstractDomain domain() {
    return setup.domain();
  }

  @Override
  public final void attach(@Nullable Object attachment) {
    this.attachment = attachment;
  }

  @Override
  public final @Nullable Object attachment() {
    return attachment;
  }

  @Override
  public final long count(Counter counter) {
    return counters.get(counter);
  }

  /** Returns the number that monitoring knows it by. */
  final long serial() {
    return serial;
  }

  final ConnectionSetup queues() {
    return setup;
  }

  @Override
  final void afterRelease() {

    setup.giveBack();
  }
}
