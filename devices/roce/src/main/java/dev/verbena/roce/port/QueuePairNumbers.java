package dev.verbena.roce.port;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.roce.wire.Mad;
import dev.verbena.runtime.QueuePairTable;
import java.security.SecureRandom;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Gives a port's queue pairs their numbers. A number is not soon used again. */
final class QueuePairNumbers {
  private static final int MOST = 1 << 16;

  private final SecureRandom random = new SecureRandom();
  private final QueuePairTable<Endpoint> table = new QueuePairTable<>();
  private final Set<Endpoint> all = ConcurrentHashMap.newKeySet();
  private int cursor = random.nextInt(MOST);

  QueuePairNumbers(Endpoint management) {
    put(Mad.QUEUE_PAIR, management);
  }

  @Nullable Endpoint find(int number) {
    return table.get(number);
  }

  Set<Endpoint> all() {
    return all;
  }

  synchronized int add(Endpoint endpoint) {
    if (table.size() >= MOST) {
      throw new RdmaException(
          Reason.LIMIT_EXCEEDED,
          "This address has " + MOST + " queue pairs, which is the roce device's limit",
          "Close those that are no longer in use, or use another local address.");
    }
    int number;
    do {
      cursor = (cursor + 1) % MOST;
      // A top byte of neither 0 nor 255 avoids the management and multicast numbers.
      number = random.nextInt(1, 255) * MOST + cursor;
    } while (table.get(number) != null);
    return put(number, endpoint);
  }

  synchronized void remove(int number) {
    Endpoint endpoint = find(number);
    if (endpoint != null) {
      table.remove(number, endpoint);
      all.remove(endpoint);
    }
  }

  int put(int number, Endpoint endpoint) {
    table.put(number, endpoint);
    all.add(endpoint);
    return number;
  }
}
