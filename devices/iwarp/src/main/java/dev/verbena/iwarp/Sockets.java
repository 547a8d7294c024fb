package dev.verbena.iwarp;

import dev.verbena.core.support.SocketFailures;
import dev.verbena.runtime.Log;
import dev.verbena.runtime.Poller;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channel;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The selector that a device's event loop sleeps on. Each key's attachment is its handler. */
final class Sockets implements Poller {

  private final Selector selector;
  private final Queue<SelectionKey> ready = new ArrayDeque<>();
  private final Consumer<SelectionKey> collect = ready::add;

  /** Held by a thread that needs the selector, to keep the event loop out of it. */
  private final Object gate = new Object();

  private volatile @Nullable Thread sleeper;

  Sockets() {
    try {
      selector = Selector.open();
    } catch (IOException e) {
      throw SocketFailures.ofOpen("open a selector", e);
    }
  }

  SelectionKey register(SelectableChannel channel) throws ClosedChannelException {
    return channel.register(selector, 0, (Runnable) () -> {});
  }

  /** Sets the events that run a key's handler. Repeats cost one load. */
  void watch(SelectionKey key, int events) {
    if (key.interestOps() != events) {
      key.interestOps(events);
      wakeFromOutside();
    }
  }

  /** Closes a channel. The selector frees its descriptor soon after. */
  void close(Channel channel) {
    try {
      channel.close();
    } catch (IOException e) {
      Log.debug("Closing a socket failed", e);
    }
    wakeFromOutside();
  }

  /** Closes a channel and frees its descriptor, and so its port, before returning. */
  void closeNow(Channel channel) {
    close(channel);
    synchronized (gate) {
      try {
        selector.wakeup().selectNow(_ -> {});
      } catch (IOException e) {
        Log.debug("Freeing a socket failed", e);
      }
    }
    // That may have used up a wake-up that was meant for the event loop.
    wake();
  }

  @Override
  public void await(long timeoutNs) {
    synchronized (gate) {
      sleeper = Thread.currentThread();
    }
    // A callback may have set the flag, with which no select would ever sleep.
    var _ = Thread.interrupted();
    try {
      if (timeoutNs == 0) {
        selector.selectNow(collect);
      } else {
        selector.select(collect, Math.max(0, Poller.millis(timeoutNs)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (SelectionKey key; (key = ready.poll()) != null; ) {
      ((Runnable) key.attachment()).run();
    }
  }

  @Override
  public void wake() {
    selector.wakeup();
  }

  @Override
  public void close() {
    selector.keys().forEach(key -> close(key.channel()));
    try {
      selector.close();
    } catch (IOException e) {
      Log.debug("Closing the selector failed", e);
    }
  }

  private void wakeFromOutside() {
    if (Thread.currentThread() != sleeper) {
      wake();
    }
  }
}
