package dev.verbena.core.spi;

import dev.verbena.runtime.Log;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link Notifier}'s callback. One that throws harms nothing else. */
final class ReadyCallback {

  private volatile @Nullable Runnable callback;

  void set(Runnable callback) {
    this.callback = Objects.requireNonNull(callback);
  }

  void checkSet() {
    if (callback == null) {
      throw new IllegalStateException("Give onReady a callback before arming");
    }
  }

  void run() {
    Runnable current = callback;
    try {
      if (current != null) {
        current.run();
      }
    } catch (RuntimeException | AssertionError e) {
      Log.warning("An onReady callback threw", e);
    }
  }
}
