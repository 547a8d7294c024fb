package dev.verbena.sdp.channel;

import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectionKey;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A registration. The JDK's selector watches it if it has a channel of the JDK's behind it. */
final class SdpKey extends AbstractSelectionKey {
  final Runnable alert = this::alert;

  /** Null for a channel that is not ours. */
  final @Nullable Readiness readiness;

  /** Whether the selector is polling it, or is about to. */
  final AtomicBoolean listed = new AtomicBoolean();

  // The selecting thread's own.
  int emptyPolls;
  volatile int ready;
  boolean awaitsAction;

  private final SdpSelector selector;
  private final SelectableChannel channel;
  private volatile int interest;
  private volatile @Nullable SelectionKey inner;

  SdpKey(SdpSelector selector, SelectableChannel channel, int interest) {
    this.selector = selector;
    this.channel = channel;
    this.interest = interest;
    readiness = channel instanceof Readiness.Owner ours ? ours.readiness() : null;
  }

  @Override
  public SelectableChannel channel() {
    return channel;
  }

  @Override
  public Selector selector() {
    return selector;
  }

  @Override
  public int interestOps() {
    checkValid();
    return interest;
  }

  @Override
  public SelectionKey interestOps(int events) {
    checkValid();
    if ((events & ~channel.validOps()) != 0) {
      throw new IllegalArgumentException("This channel has no such operations: " + events);
    }
    if (interest != events) {
      interest = events;
      alert();
    }
    return this;
  }

  @Override
  public int readyOps() {
    checkValid();
    return ready;
  }

  int interest() {
    return interest;
  }

  /** Leaves it to the JDK's selector, if that can watch it. Returns whether it does. */
  boolean delegateTo(Selector jdk) {
    SelectableChannel plain = readiness == null ? channel : readiness.tcp();
    try {
      if (plain != null) {
        inner =
            readiness == null
                ? plain.register(jdk, interest, this)
                : readiness.delegate(plain, jdk, this);
      }
    } catch (ClosedChannelException | CancelledKeyException _) {
      cancel();
    }
    return plain != null;
  }

  boolean isDelegated() {
    return inner != null;
  }

  void release() {
    SelectionKey plain = inner;
    if (plain != null) {
      plain.cancel();
    }
    if (readiness != null) {
      readiness.unwatch(alert);
    }
  }

  private void alert() {
    if (!listed.get() && !listed.getAndSet(true)) {
      selector.list(this);
    }
  }

  private void checkValid() {
    if (!isValid()) {
      throw new CancelledKeyException();
    }
  }
}
