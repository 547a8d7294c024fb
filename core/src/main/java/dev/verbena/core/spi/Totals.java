package dev.verbena.core.spi;

import dev.verbena.core.Counter;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The sums of the counters of all queue pairs that a device has made. A closed queue pair goes on
 * counting as its last completions are polled, so its counts are final only once it is garbage.
 */
final class Totals {
  private final ReferenceQueue<AbstractQueuePair> collected = new ReferenceQueue<>();
  private final Map<Reference<AbstractQueuePair>, Counters> live = new HashMap<>();
  private final Counters past = new Counters();

  synchronized void add(AbstractQueuePair queuePair) {
    foldCollected();
    live.put(new WeakReference<>(queuePair, collected), queuePair.counters());
  }

  synchronized List<AbstractQueuePair> open() {
    return live.keySet().stream()
        .<AbstractQueuePair>mapMulti(
            (reference, out) -> {
              AbstractQueuePair queuePair = reference.get();
              if (queuePair != null && !queuePair.isClosed()) {
                out.accept(queuePair);
              }
            })
        .sorted(Comparator.comparingLong(AbstractQueuePair::serial))
        .toList();
  }

  synchronized long get(Counter counter) {
    foldCollected();
    long total = past.get(counter);
    for (Counters counters : live.values()) {
      total += counters.get(counter);
    }
    return total;
  }

  private void foldCollected() {
    for (Reference<?> gone; (gone = collected.poll()) != null; ) {
      Counters counters = Objects.requireNonNull(live.remove(gone));
      for (Counter counter : Counter.values()) {
        past.add(counter, counters.get(counter));
      }
    }
  }
}
