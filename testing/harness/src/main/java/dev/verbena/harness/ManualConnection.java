package dev.verbena.harness;

import dev.verbena.core.RdmaException;
import dev.verbena.core.spi.AbstractConnectionRequest;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.soft.DeviceSleeper;
import dev.verbena.soft.SoftConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection on which nothing happens but the steps that a test takes. */
public final class ManualConnection extends SoftConnection {
  static final InetSocketAddress ADDRESS =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);

  private Consumer<@Nullable RdmaException> onEnd = _ -> {};

  ManualConnection(ConnectionSetup setup) {
    super(setup);
  }

  /** Runs a step under the connection's lock, unless it has ended. */
  public void step(Runnable step) {
    enter();
    try {
      if (!hasEnded()) {
        step.run();
      }
    } finally {
      leave();
    }
  }

  /** Sets what runs under the lock as the connection ends, with the cause if it failed. */
  public void onEnd(Consumer<@Nullable RdmaException> action) {
    onEnd = action;
  }

  @Override
  protected void startConnect(InetSocketAddress address) {
    step(() -> run(ADDRESS, new byte[0]));
  }

  @Override
  protected void startAccept(AbstractConnectionRequest request) {
    throw new UnsupportedOperationException("A manual device has no listener");
  }

  @Override
  protected void transmit() {}

  @Override
  protected boolean progress() {
    return false;
  }

  @Override
  protected boolean watch(@Nullable DeviceSleeper sleeper) {
    return true;
  }

  @Override
  protected void unwatch() {}

  @Override
  protected void shutDown(@Nullable RdmaException cause) {
    onEnd.accept(cause);
  }
}
