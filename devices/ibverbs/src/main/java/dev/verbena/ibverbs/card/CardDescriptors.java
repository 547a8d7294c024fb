package dev.verbena.ibverbs.card;

import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Watchlist;
import dev.verbena.runtime.Poller;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What a card's event loop sleeps on. It keeps their C objects until the loop has ended. */
public final class CardDescriptors implements Poller {
  private final Watchlist watchlist = new Watchlist();
  private final List<Handle> held = new CopyOnWriteArrayList<>();

  /** Makes a descriptor non-blocking and watches it. */
  public void watch(int descriptor, Runnable onReadable) {
    Descriptors.setNonBlocking(descriptor);
    watchlist.watch(descriptor, onReadable);
  }

  void unwatch(int descriptor) {
    watchlist.unwatch(descriptor);
  }

  public void hold(Handle handle) {
    held.add(Handle.holding(handle));
  }

  @Override
  public void await(long timeoutNs) {
    watchlist.await(timeoutNs);
  }

  @Override
  public void wake() {
    watchlist.wake();
  }

  @Override
  public void close() {
    watchlist.close();
    held.reversed().forEach(Handle::close);
  }
}
