package dev.verbena.soft;

import dev.verbena.core.Access;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractConnection;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.core.spi.AbstractWindow;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.core.spi.SendBurst;
import dev.verbena.core.spi.SendRequest;
import java.net.InetSocketAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A software device's connection. Its {@link Driver} holds its queues and its lock, and decides
 * which thread runs its protocol.
 *
 * <p>A subclass supplies the way to the peer. Its hooks run under the lock, and so must every other
 * use of its state: between {@link #enter} and {@link #leave}. Nothing under the lock may block.
 */
public abstract class SoftConnection extends AbstractConnection {
  private final SoftDevice device;
  private final Hooks driver;
  private final KeyValidator keys;

  @SuppressWarnings("this-escape") // The driver only keeps the reference.
  protected SoftConnection(ConnectionSetup setup) {
    super(setup);
    device = (SoftDevice) setup.device();
    driver = new Hooks(setup);
    keys = new KeyValidator(this, device.keys());
  }

  /** Runs without the lock before each poll or turn, to read what queue pairs have in common. */
  protected void gather() {}

  /**
   * Tries a shortcut for a request that nothing is queued ahead of. On success it records the
   * request with {@link SendQueue#addStarted} or {@link SendQueue#addFinished}.
   */
  protected boolean startAtOnce(SendRequest request) {
    return false;
  }

  /** Does the same for as much of a burst as it can, from the first on, and returns how many. */
  protected int startAtOnce(SendBurst burst) {
    return 0;
  }

  /** Starts queued requests, as far as that is possible now, and ends any batch. */
  protected abstract void transmit();

  /** Does a bounded amount of the work that can be done now, and returns whether there was any. */
  protected abstract boolean progress();

  /** Returns whether it has a {@link #peek}. It runs without the lock. */
  protected boolean canPeek() {
    return false;
  }

  /** Returns whether {@link #progress} would find work, with no system call and no effect. */
  protected boolean peek() {
    return true;
  }

  /**
   * Arranges a wake-up for when there is something to do: of the sleeper if there is one, and
   * otherwise a call of {@link #wake}. Returns false if there is work already, or if a sleeper that
   * has {@linkplain #join joined} must look again. It is called again after each post while nobody
   * polls, so repeats must be cheap.
   */
  protected abstract boolean watch(@Nullable DeviceSleeper sleeper);

  /** After {@link #watch}, on the sleeper's thread: takes part in its sleep, or returns false. */
  protected boolean join(DeviceSleeper sleeper) {
    return false;
  }

  /** Says that a thread now calls {@link #progress} in a loop, so wake-ups would be wasted. */
  protected abstract void unwatch();

  /**
   * Tells the peer and frees the way to it, in any stage. Called once, before the queues are
   * flushed; afterwards nothing may touch a request's memory.
   */
  protected abstract void shutDown(@Nullable RdmaException cause);

  /** Hears that a window was bound, in any stage. */
  protected void windowOpened(Key key) {}

  /** Hears, perhaps twice, that a window's key has ended. */
  protected void windowClosed(Key key) {}

  /** Under the lock: returns the check of the keys that the peer presents. */
  public final KeyValidator keys() {
    return keys;
  }

  /** Under the lock: ends the connection and flushes its queues. Only the first call counts. */
  public final void terminate(@Nullable RdmaException cause) {
    driver.terminate(cause, Status.FLUSHED);
  }

  /** Takes the lock, for anything but posting and polling. */
  protected final void enter() {
    driver.enter();
  }

  /** Gives up the lock, and then wakes whoever waits for what was completed under it. */
  protected final void leave() {
    driver.leave();
  }

  /** Has the protocol run soon, unless a poller is running it. Any thread, with or without lock. */
  public final void wake() {
    driver.wake();
  }

  public final SendQueue sends() {
    return driver.sends();
  }

  public final Receives receives() {
    return driver.receives();
  }

  /** Under the lock: returns whether the connection is established and has not ended. */
  public final boolean isRunning() {
    return driver.isRunning();
  }

  /** Under the lock: returns whether the connection has ended. */
  public final boolean hasEnded() {
    return driver.hasEnded();
  }

  /** Under the lock: fails the oldest unfinished request of the send queue, and ends. */
  public final void failSend(Status status) {
    driver.failSend(status);
  }

  /** Under the lock: fails the current receive, and ends. */
  public final void failReceive(ReceiveSlot current, Status status) {
    driver.failReceive(current, status);
  }

  /**
   * Under the lock: returns the receive for the arriving message. If there is none, the protocol
   * will run again when one is posted.
   */
  public final @Nullable ReceiveSlot nextReceive() {
    return driver.nextReceive();
  }

  @Override
  protected final boolean postReceive(ReceiveRequest request) {
    return driver.postReceive(request);
  }

  @Override
  protected final int postReceives(ReceiveRequest request, int count, long stride) {
    return driver.postReceives(request, count, stride);
  }

  @Override
  public final void submit() {
    driver.submit();
  }

  @Override
  public final void submitReceives() {}

  /** Under the lock: announces the connection and starts its protocol. */
  protected final void run(InetSocketAddress local, byte[] privateData) {
    driver.run(() -> established(local, privateData));
  }

  /**
   * Under the lock, after {@link #nextReceive} gave null: returns whether the message has waited as
   * long as its sender's retry count allows. If not, the protocol will run again when it has.
   */
  public final boolean retriesExhausted(int retries) {
    return driver.retriesExhausted(retries);
  }

  @Override
  protected final int sendsQueued() {
    return driver.sends().used();
  }

  @Override
  protected final int receivesQueued() {
    return driver.receives().used();
  }

  @Override
  protected final boolean postSend(SendRequest request) {
    return driver.postSend(request);
  }

  @Override
  protected final int postSends(SendBurst burst) {
    return driver.postSends(burst);
  }

  @Override
  protected final void end(@Nullable RdmaException cause) {
    driver.end(cause);
  }

  @Override
  protected final void releaseConnection() {
    driver.release();
  }

  @Override
  protected final AbstractWindow createWindow(
      AbstractRegion region, long offset, long length, Set<Access> access) {
    return new SoftWindow(this, (SoftRegion) region, offset, length, access);
  }

  private final class Hooks extends Driver {
    Hooks(ConnectionSetup setup) {
      super(SoftConnection.this, setup);
    }

    @Override
    void gather() {
      SoftConnection.this.gather();
    }

    @Override
    boolean startAtOnce(SendRequest request) {
      return SoftConnection.this.startAtOnce(request);
    }

    @Override
    int startAtOnce(SendBurst burst) {
      return SoftConnection.this.startAtOnce(burst);
    }

    @Override
    void transmit() {
      SoftConnection.this.transmit();
    }

    @Override
    boolean progress() {
      return SoftConnection.this.progress();
    }

    @Override
    boolean canPeek() {
      return SoftConnection.this.canPeek();
    }

    @Override
    boolean peek() {
      return SoftConnection.this.peek();
    }

    @Override
    boolean watch(@Nullable DeviceSleeper sleeper) {
      return SoftConnection.this.watch(sleeper);
    }

    @Override
    boolean join(DeviceSleeper sleeper) {
      return SoftConnection.this.join(sleeper);
    }

    @Override
    void unwatch() {
      SoftConnection.this.unwatch();
    }

    @Override
    void shutDown(@Nullable RdmaException cause) {
      SoftConnection.this.shutDown(cause);
    }

    @Override
    void ended(@Nullable RdmaException cause) {
      SoftConnection.this.ended(cause);
    }
  }
}
