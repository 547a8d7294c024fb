package dev.verbena.sdp.channel;

import dev.verbena.runtime.Quietly;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Frees the descriptors of the JDK's channels that a selector of ours has served.
 *
 * <p>Such a channel is freed only if the last key that leaves it is of a selector of the JDK's. The
 * selector that watches it may let go before ours has, so it is held by a second one too, which
 * lets go only when all of our keys of closed channels have left.
 */
final class JdkChannelReleaser {
  private final Map<SdpKey, SelectionKey> holds = new ConcurrentHashMap<>();
  private @Nullable Selector holder;
  private boolean anyLeft;

  synchronized void add(SdpKey key) {
    try {
      if (holder == null) {
        holder = Selector.open();
      }
      holds.put(key, key.channel().register(holder, 0));
    } catch (ClosedChannelException _) {
      // Its close has begun, and will cancel the key.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Notes that a key has left its channel. Only the selecting thread calls it. */
  void remove(SdpKey key) {
    SelectionKey hold = holds.remove(key);
    if (hold != null) {
      hold.cancel();
      anyLeft = true;
    }
  }

  /** Lets go of the channels whose keys have left. It makes those of closed channels leave. */
  void free(Consumer<SdpKey> forget) throws IOException {
    while (anyLeft) {
      forgetClosed(forget);
      anyLeft = false;
      holder().orElseThrow().selectNow();
      forgetClosed(forget);
    }
  }

  void close() {
    Quietly.close(holder().orElse(null));
  }

  private synchronized Optional<Selector> holder() {
    return Optional.ofNullable(holder);
  }

  private void forgetClosed(Consumer<SdpKey> forget) {
    holds.keySet().stream().filter(key -> !key.channel().isOpen()).toList().forEach(forget);
  }
}
