package dev.verbena.sdp.channel;

import dev.verbena.sdp.stream.Readiness;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The readiness of one of our channels, which may turn out to be that of a TCP channel. */
final class ChannelReadiness extends Readiness {
  /** A channel that has one. */
  interface Owner {
    ChannelReadiness readiness();
  }

  private final Set<SelectionKey> innerKeys = new HashSet<>();
  private volatile @Nullable SelectableChannel tcp;

  /** From now on all events are those of a channel of the JDK's. */
  void follow(SelectableChannel channel) {
    tcp = channel;
    signal();
  }

  @Nullable SelectableChannel tcp() {
    return tcp;
  }

  /** Has the JDK's selector watch the TCP channel for a key, unless that was cancelled. */
  SelectionKey delegate(Selector jdk, SdpKey key) throws ClosedChannelException {
    synchronized (innerKeys) {
      SelectionKey inner = Objects.requireNonNull(tcp).register(jdk, key.interestOps(), key);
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
