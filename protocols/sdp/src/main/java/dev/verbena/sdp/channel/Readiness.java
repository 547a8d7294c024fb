package dev.verbena.sdp.channel;

import dev.verbena.sdp.stream.Pollable;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a selector watches of one of our channels. What lies behind it changes as that connects. */
final class Readiness extends Pollable {
  /** A channel that has one. */
  interface Owner {
    Readiness readiness();
  }

  private final Set<SelectionKey> innerKeys = new HashSet<>();
  private volatile @Nullable Pollable source;
  private volatile int possible;
  private volatile @Nullable SelectableChannel tcp;

  /** From now on these events are a source's. */
  void follow(Pollable next, int events) {
    next.watch(this::signal);
    source = next;
    possible = events;
    signal();
  }

  /** From now on all events are those of a channel of the JDK's. */
  void follow(SelectableChannel channel) {
    possible = 0;
    tcp = channel;
    signal();
  }

  @Nullable SelectableChannel tcp() {
    return tcp;
  }

  @Override
  public int poll(int events) {
    int wanted = events & possible;
    Pollable current = source;
    return wanted == 0 || current == null ? 0 : current.poll(wanted);
  }

  @Override
  public boolean rest(int events) {
    int wanted = events & possible;
    Pollable current = source;
    return wanted == 0 || current == null || current.rest(wanted);
  }

  /** Has the JDK's selector watch the TCP channel for a key, unless that was cancelled. */
  SelectionKey delegate(SelectableChannel plain, Selector jdk, SdpKey key)
      throws ClosedChannelException {
    synchronized (innerKeys) {
      SelectionKey inner = plain.register(jdk, key.interestOps(), key);
      if (innerKeys.add(inner)) {
        innerKeys.removeIf(each -> !each.isValid());
      }
      return inner;
    }
  }

  /** Passes the mode on to the TCP channel, whose keys outlive the cancelled ones they serve. */
  void configureBlocking(boolean blocking) throws IOException {
    SelectableChannel plain = tcp;
    if (plain != null) {
      synchronized (innerKeys) {
        if (blocking) {
          innerKeys.forEach(SelectionKey::cancel);
        }
        plain.configureBlocking(blocking);
      }
    }
  }
}
