package dev.verbena.soft;

import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractDatagramEndpoint;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.DatagramSetup;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.core.spi.Target;
import dev.verbena.runtime.Rings;
import org.jspecify.annotations.Nullable;

/**
 * A software device's datagram endpoint. Its lock and its hooks follow the rules of {@link
 * SoftConnection}'s.
 */
public abstract class SoftDatagramEndpoint extends AbstractDatagramEndpoint {
  private final Hooks driver;

  /**
   * Where each queued send goes. One cell is spare, so the next can be written without the lock.
   */
  private final Target[] targets;

  @SuppressWarnings("this-escape") // The driver only keeps the reference.
  protected SoftDatagramEndpoint(DatagramSetup setup) {
    super(setup);
    driver = new Hooks(setup.queues());
    targets = new Target[Rings.sizeFor(setup.options().sendDepth() + 1)];
  }

  protected abstract void gather();

  protected abstract void transmit();

  protected abstract boolean progress();

  protected abstract boolean watch();

  protected abstract void unwatch();

  protected abstract void shutDown();

  /** Frees, after the close and without the lock, what cannot be freed under it. */
  protected abstract void released();

  /** Starts the protocol, once the subclass is ready for its hooks. */
  protected final void start() {
    enter();
    try {
      driver.run(() -> {});
    } finally {
      leave();
    }
  }

  /** Returns where a send that has been posted and not polled goes. */
  public final Target target(long number) {
    return targets[(int) number & (targets.length - 1)];
  }

  protected final void enter() {
    driver.enter();
  }

  protected final void leave() {
    driver.leave();
  }

  public final void wake() {
    driver.wake();
  }

  public final SendQueue sends() {
    return driver.sends();
  }

  public final Receives receives() {
    return driver.receives();
  }

  public final boolean isRunning() {
    return driver.isRunning();
  }

  public final boolean hasEnded() {
    return driver.hasEnded();
  }

  public final void failSend(Status status) {
    driver.failSend(status);
  }

  public final void failReceive(ReceiveSlot current, Status status) {
    driver.failReceive(current, status);
  }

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

  @Override
  protected final int sendsQueued() {
    return driver.sends().used();
  }

  @Override
  protected final int receivesQueued() {
    return driver.receives().used();
  }

  @Override
  protected final boolean postDatagram(SendRequest request, Target target) {
    int index = (int) driver.sends().posted() & (targets.length - 1);
    if (targets[index] != target) {
      targets[index] = target;
    }
    return driver.postSend(request);
  }

  @Override
  protected final void release() {
    try {
      driver.release();
    } finally {
      released();
    }
  }

  private final class Hooks extends Driver {
    Hooks(ConnectionSetup setup) {
      super(SoftDatagramEndpoint.this, setup);
    }

    @Override
    void gather() {
      SoftDatagramEndpoint.this.gather();
    }

    @Override
    boolean startAtOnce(SendRequest request) {
      return false;
    }

    @Override
    void transmit() {
      SoftDatagramEndpoint.this.transmit();
    }

    @Override
    boolean progress() {
      return SoftDatagramEndpoint.this.progress();
    }

    @Override
    boolean watch(@Nullable DeviceSleeper sleeper) {
      return sleeper != null || SoftDatagramEndpoint.this.watch();
    }

    @Override
    boolean join(DeviceSleeper sleeper) {
      return false;
    }

    @Override
    void unwatch() {
      SoftDatagramEndpoint.this.unwatch();
    }

    @Override
    void shutDown(@Nullable RdmaException cause) {
      SoftDatagramEndpoint.this.shutDown();
    }

    @Override
    void ended(@Nullable RdmaException cause) {
      if (cause != null) {
        failed(cause);
      }
    }
  }
}
