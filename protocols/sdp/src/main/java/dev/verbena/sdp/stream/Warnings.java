package dev.verbena.sdp.stream;

import dev.verbena.runtime.Log;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Logs one warning a minute about each subject. A paused server may have hundreds of callers. */
final class Warnings {
  private static final int MOST_SUBJECTS = 1024;

  private static final long QUIET_NS = TimeUnit.MINUTES.toNanos(1);
  private static final Warnings SHARED = new Warnings();

  /** The subjects of the last minute, the oldest first. */
  private final Map<Object, Long> warnedAtNs = new LinkedHashMap<>();

  static void onceAMinute(Object subject, String text) {
    if (SHARED.isDue(subject, System.nanoTime())) {
      Log.warning(text, null);
    }
  }

  synchronized boolean isDue(Object subject, long nowNs) {
    Iterator<Long> times = warnedAtNs.values().iterator();
    while (times.hasNext() && nowNs - times.next() >= QUIET_NS) {
      times.remove();
    }
    return warnedAtNs.size() < MOST_SUBJECTS && warnedAtNs.putIfAbsent(subject, nowNs) == null;
  }
}
