package dev.verbena.micrometer;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * One meter's value, added up over the beans that have it, such as all open {@code shm} devices.
 */
final class Sum {
  private final Map<ObjectName, Metric.Reader> readers = new ConcurrentHashMap<>();

  // Guarded by this.
  private Map<String, Long> last = Map.of();
  private long total;

  void add(ObjectName bean, Metric.Reader reader) {
    readers.put(bean, reader);
  }

  void remove(ObjectName bean) {
    readers.remove(bean);
  }

  /** Returns the sum of what is open now. */
  double level() {
    return (double) read().values().stream().mapToLong(Long::longValue).sum();
  }

  /** Returns a sum that does not fall when a part goes, since that would read as a restart. */
  synchronized double total() {
    Map<String, Long> now = read();
    now.forEach(
        (part, count) -> {
          long before = last.getOrDefault(part, 0L);
          total += count >= before ? count - before : count;
        });
    last = now;
    return (double) total;
  }

  private Map<String, Long> read() {
    Map<String, Long> parts = new HashMap<>();
    readers.forEach(
        (bean, reader) -> {
          try {
            reader.read().forEach((part, value) -> parts.put(bean + "/" + part, value));
          } catch (JMException _) {
            // It has just closed.
          }
        });
    return parts;
  }
}
