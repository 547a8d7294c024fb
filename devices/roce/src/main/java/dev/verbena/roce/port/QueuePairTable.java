package dev.verbena.roce.port;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.roce.wire.Mad;
import java.security.SecureRandom;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** A port's queue pairs by number. A look-up takes no lock, and a number is not soon used again. */
final class QueuePairTable {
  private static final int CELLS = 1 << 16;

  private record Entry(int number, Endpoint endpoint) {}

  private final SecureRandom random = new SecureRandom();
  private final AtomicReferenceArray<@Nullable Entry> cells = new AtomicReferenceArray<>(CELLS);
  private final Set<Endpoint> all = ConcurrentHashMap.newKeySet();
  private int cursor = random.nextInt(CELLS);

  QueuePairTable(Endpoint management) {
    put(Mad.QUEUE_PAIR, management);
  }

  @Nullable Endpoint find(int number) {
    Entry entry = cells.get(number % CELLS);
    return entry != null && entry.number == number ? entry.endpoint : null;
  }

  Set<Endpoint> all() {
    return all;
  }

  synchronized int add(Endpoint endpoint) {
    for (int tries = 0; tries < CELLS; tries++) {
      cursor = (cursor + 1) % CELLS;
      if (cells.get(cursor) == null) {
        // A top byte of neither 0 nor 255 avoids the management and multicast numbers.
        return put(random.nextInt(1, 255) * CELLS + cursor, endpoint);
      }
    }
    throw new RdmaException(
        Reason.LIMIT_EXCEEDED,
        "This address has " + CELLS + " queue pairs, which is the roce device's limit",
        "Close those that are no longer in use, or use another local address.");
  }

  synchronized void remove(int number) {
    Endpoint endpoint = find(number);
    if (endpoint != null) {
      cells.set(number % CELLS, null);
      all.remove(endpoint);
    }
  }

  int put(int number, Endpoint endpoint) {
    cells.set(number % CELLS, new Entry(number, endpoint));
    all.add(endpoint);
    return number;
  }
}
