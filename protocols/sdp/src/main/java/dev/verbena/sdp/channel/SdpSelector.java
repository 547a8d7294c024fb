package dev.verbena.sdp.channel;

import dev.verbena.sdp.stream.PollSet;
import dev.verbena.sdp.stream.Pollable;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Polls the SDP channels itself, and sleeps on a selector of the JDK's that watches the others. */
final class SdpSelector extends AbstractSelector {
  final Selector jdk = Selector.open();
  final PollSet polled = new Channels();

  private final Consumer<SelectionKey> foundByJdk = this::foundByJdk;
  private final Set<SelectionKey> keys = ConcurrentHashMap.newKeySet();
  private final Set<SelectionKey> selected = new HashSet<>();
  private final Set<SelectionKey> publicKeys = Collections.unmodifiableSet(keys);
  private final Set<SelectionKey> publicSelected = new RemoveOnly<>(selected);
  private final JdkChannelReleaser foreigners = new JdkChannelReleaser();
  private volatile boolean woken;

  // Of the selection under way.
  private final List<SdpKey> forAction = new ArrayList<>();
  private boolean selecting;
  private boolean hasAction;
  private int updated;
  private boolean anyReady;

  SdpSelector(SelectorProvider provider) throws IOException {
    super(provider);
  }

  @Override
  public Set<SelectionKey> keys() {
    checkOpen();
    return publicKeys;
  }

  @Override
  public Set<SelectionKey> selectedKeys() {
    checkOpen();
    return publicSelected;
  }

  @Override
  public int selectNow() throws IOException {
    return doSelect(null, 0);
  }

  @Override
  public int select() throws IOException {
    return doSelect(null, Pollable.FOREVER);
  }

  @Override
  public int select(long timeoutMs) throws IOException {
    return doSelect(null, timeoutNs(timeoutMs));
  }

  @Override
  public int selectNow(Consumer<SelectionKey> action) throws IOException {
    return doSelect(Objects.requireNonNull(action), 0);
  }

  @Override
  public int select(Consumer<SelectionKey> action, long timeoutMs) throws IOException {
    return doSelect(Objects.requireNonNull(action), timeoutNs(timeoutMs));
  }

  @Override
  public Selector wakeup() {
    woken = true;
    polled.wake();
    return this;
  }

  @Override
  protected SelectionKey register(
      AbstractSelectableChannel channel, int events, @Nullable Object attachment) {
    checkOpen();
    SdpKey key = new SdpKey(this, channel, events);
    key.attach(attachment);
    if (key.readiness == null) {
      foreigners.add(key);
    } else {
      key.readiness.watch(key.alert);
    }
    keys.add(key);
    key.alert.run();
    return key;
  }

  @Override
  protected void implCloseSelector() throws IOException {
    wakeup();
    synchronized (this) {
      synchronized (publicSelected) {
        keys.forEach(key -> forget((SdpKey) key));
        jdk.close();
        foreigners.close();
      }
    }
  }

  private static long timeoutNs(long timeoutMs) {
    if (timeoutMs < 0) {
      throw new IllegalArgumentException("Negative timeout");
    }
    return timeoutMs == 0 ? Pollable.FOREVER : TimeUnit.MILLISECONDS.toNanos(timeoutMs);
  }

  /** With an action, the selected-key set is left alone. */
  private synchronized int doSelect(@Nullable Consumer<SelectionKey> action, long timeoutNs)
      throws IOException {
    checkOpen();
    if (selecting) {
      throw new IllegalStateException("select in progress");
    }
    synchronized (publicSelected) {
      selecting = true;
      hasAction = action != null;
      updated = 0;
      anyReady = false;
      try {
        forgetCancelled();
        polled.poll();
        pollJdk();
        if (!anyReady && timeoutNs > 0) {
          await(timeoutNs);
        }
        woken = false;
        forgetCancelled();
        return action == null ? updated : perform(action);
      } finally {
        selecting = false;
        while (!forAction.isEmpty()) {
          forAction.removeLast().awaitsAction = false;
        }
      }
    }
  }

  private int perform(Consumer<SelectionKey> action) {
    int performed = 0;
    for (int i = 0; i < forAction.size(); i++) {
      if (forAction.get(i).isValid()) {
        performed++;
        action.accept(forAction.get(i));
        checkOpen();
      }
    }
    return performed;
  }

  private void await(long timeoutNs) throws IOException {
    long start = System.nanoTime();
    polled.spin(timeoutNs);
    for (long leftNs; !isOver() && (leftNs = timeoutNs - (System.nanoTime() - start)) > 0; ) {
      try {
        if (polled.beginSleep()) {
          jdk.select(
              foundByJdk, timeoutNs == Pollable.FOREVER ? 0 : Math.ceilDiv(leftNs, 1_000_000));
          forgetCancelled();
        }
      } finally {
        polled.endSleep();
      }
    }
  }

  private boolean isOver() {
    return anyReady || woken || Thread.currentThread().isInterrupted();
  }

  private void pollJdk() throws IOException {
    if (!jdk.keys().isEmpty()) {
      jdk.selectNow(foundByJdk);
    }
  }

  private void foundByJdk(SelectionKey inner) {
    try {
      found((SdpKey) inner.attachment(), inner.readyOps());
    } catch (CancelledKeyException _) {
      // Another thread has closed its channel.
    }
  }

  void found(SdpKey key, int ready) {
    anyReady = true;
    if (hasAction) {
      key.ready = ready;
      if (!key.awaitsAction) {
        key.awaitsAction = true;
        forAction.add(key);
      }
    } else if (selected.add(key)) {
      key.ready = ready;
      updated++;
    } else if ((ready & ~key.ready) != 0) {
      key.ready |= ready;
      updated++;
    }
  }

  private void forgetCancelled() throws IOException {
    Set<SelectionKey> cancelled = cancelledKeys();
    List<SelectionKey> gone;
    synchronized (cancelled) {
      if (cancelled.isEmpty()) {
        return;
      }
      gone = List.copyOf(cancelled);
      cancelled.clear();
    }
    gone.forEach(key -> forget((SdpKey) key));
    foreigners.free(this::forget);
    if (gone.stream().anyMatch(key -> ((SdpKey) key).isDelegated())) {
      jdk.selectNow(foundByJdk);
    }
  }

  private void forget(SdpKey key) {
    if (keys.remove(key)) {
      selected.remove(key);
      deregister(key);
      key.release();
      foreigners.remove(key);
    }
  }

  private void checkOpen() {
    if (!isOpen()) {
      throw new ClosedSelectorException();
    }
  }

  private final class Channels extends PollSet {
    @Override
    protected void pollKernel() throws IOException {
      pollJdk();
    }

    @Override
    protected void wakeKernel() {
      jdk.wakeup();
    }

    @Override
    protected boolean isOver() {
      return SdpSelector.this.isOver();
    }
  }
}
