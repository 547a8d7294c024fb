package dev.verbena.sdp.channel;

import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * The SDP channels that a selector polls. One that stays quiet is armed and dropped, and comes back
 * with its next signal, so that idle channels cost a busy one nothing.
 */
final class ActiveChannels {
  private static final int MOST_EMPTY_POLLS = 4096;

  private final Selector jdk;
  private final ObjIntConsumer<SdpKey> onReady;
  private final List<SdpKey> polled = new ArrayList<>();
  private final List<SdpKey> arriving = new ArrayList<>();
  private volatile boolean anyArriving;

  ActiveChannels(Selector jdk, ObjIntConsumer<SdpKey> onReady) {
    this.jdk = jdk;
    this.onReady = onReady;
  }

  /** Any thread may call it. */
  void add(SdpKey key) {
    synchronized (arriving) {
      arriving.add(key);
      anyArriving = true;
    }
  }

  boolean isEmpty() {
    return polled.isEmpty() && !anyArriving;
  }

  /** Polls each once. Before a sleep, it arms them instead. */
  void poll(boolean beforeSleep) {
    if (anyArriving) {
      takeArrivals();
    }
    for (int i = polled.size() - 1; i >= 0; i--) {
      if (!visit(polled.get(i), beforeSleep)) {
        polled.set(i, polled.getLast());
        polled.removeLast();
      }
    }
  }

  private void takeArrivals() {
    synchronized (arriving) {
      for (int i = 0; i < arriving.size(); i++) {
        polled.add(arriving.get(i));
      }
      arriving.clear();
      anyArriving = false;
    }
  }

  /** Returns whether the key stays. */
  private boolean visit(SdpKey key, boolean beforeSleep) {
    Readiness readiness = key.readiness;
    if (!key.isValid()) {
      return false;
    } else if (readiness == null || readiness.tcp() != null) {
      key.listed.set(false);
      return !key.delegateTo(jdk);
    }
    int ready = readiness.poll(key.interest());
    if (ready != 0) {
      key.emptyPolls = 0;
      onReady.accept(key, ready);
      return true;
    } else if (!beforeSleep && ++key.emptyPolls < MOST_EMPTY_POLLS) {
      return true;
    }
    key.emptyPolls = 0;
    key.listed.set(false);
    if (readiness.tcp() != null || !readiness.rest(key.interest())) {
      key.alert.run();
    }
    return false;
  }
}
