package dev.verbena.runtime;

import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.AbstractSelector;
import java.util.Set;

/**
 * A platform thread's sleep in a system call, which {@link Thread#interrupt} ends as it does a
 * park. The interrupt stays set.
 *
 * <p>A sleep undoes the {@code begin} of an interruptible channel that it is inside. Such a caller
 * must look for the interrupt itself.
 */
public abstract class Sleeper {
  private final InterruptHook hook = new InterruptHook();

  protected Sleeper() {}

  /** Blocks in the kernel. It may return early. */
  protected abstract void block(long timeoutNs);

  /** Ends the sleep that is under way or being prepared. Any thread may call it, at any time. */
  public abstract void wakeUp();

  /** Sleeps until the peer acts, the time is up, an interrupt or a {@link #wakeUp}. */
  public final void sleep(long timeoutNs) {
    hook.around(timeoutNs);
  }

  /** A selector's {@code begin} is the JDK's one public way to be called on an interrupt. */
  private final class InterruptHook extends AbstractSelector {
    @SuppressWarnings("NullAway") // Only a real selector needs a provider.
    InterruptHook() {
      super(null);
    }

    void around(long timeoutNs) {
      begin();
      try {
        block(timeoutNs);
      } finally {
        end();
      }
    }

    @Override
    public Selector wakeup() {
      wakeUp();
      return this;
    }

    @Override
    protected void implCloseSelector() {}

    @Override
    protected SelectionKey register(AbstractSelectableChannel channel, int ops, Object attachment) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Set<SelectionKey> keys() {
      return Set.of();
    }

    @Override
    public Set<SelectionKey> selectedKeys() {
      return Set.of();
    }

    @Override
    public int selectNow() {
      return 0;
    }

    @Override
    public int select(long timeout) {
      return 0;
    }

    @Override
    public int select() {
      return 0;
    }
  }
}
