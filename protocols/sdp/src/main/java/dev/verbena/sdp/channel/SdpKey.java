package dev.verbena.sdp.channel;

import dev.verbena.sdp.stream.PollSet;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectionKey;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A registration. The JDK's selector watches it if it has a channel of the JDK's behind it. */
final class SdpKey extends AbstractSelectionKey {
  /** Null for a channel that is not ours. */
  final @Nullable ChannelReadiness readiness;

  /** Has the selector look at it again. */
  final PollSet.Member alert;

  // The selecting thread's own.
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
    alert = new Polled();
    readiness = channel instanceof ChannelReadiness.Owner ours ? ours.readiness() : null;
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
      alert.run();
    }
    return this;
  }

  @Override
  public int readyOps() {
    checkValid();
    return ready;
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

  private void checkValid() {
    if (!isValid()) {
      throw new CancelledKeyException();
    }
  }

  private final class Polled extends PollSet.Member {
    Polled() {
      super(selector.polled);
    }

    @Override
    protected boolean isPolled() {
      return isValid() && readiness != null && readiness.tcp() == null;
    }

    /** Leaves it to the JDK's selector. */
    @Override
    protected void dropped() {
      try {
        if (isValid()) {
          inner =
              readiness == null
                  ? channel.register(selector.jdk, interest, SdpKey.this)
                  : readiness.delegate(selector.jdk, SdpKey.this);
        }
      } catch (ClosedChannelException | CancelledKeyException _) {
        cancel();
      }
    }

    @Override
    protected boolean poll() {
      int events = Objects.requireNonNull(readiness).poll(interest);
      if (events != 0) {
        selector.found(SdpKey.this, events);
      }
      return events != 0;
    }

    @Override
    protected boolean rest() {
      return Objects.requireNonNull(readiness).tcp() == null && readiness.rest(interest);
    }
  }
}
