package dev.verbena.agent.boot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value for each descriptor number. A look-up takes no lock: whoever has a descriptor was given
 * it after its value was put here.
 */
public final class DescriptorTable<T> {
  private volatile @Nullable Object[] values = new Object[256];

  @SuppressWarnings("unchecked")
  public @Nullable T get(int fd) {
    @Nullable Object[] all = values;
    return fd >= 0 && fd < all.length ? (T) all[fd] : null;
  }

  synchronized void put(int fd, @Nullable T value) {
    if (fd >= values.length) {
      values = Arrays.copyOf(values, 2 * fd);
    }
    values[fd] = value;
  }

  synchronized @Nullable T remove(int fd) {
    T value = get(fd);
    if (value != null) {
      values[fd] = null;
    }
    return value;
  }

  public List<T> all() {
    List<T> found = new ArrayList<>();
    for (int fd = 0; fd < values.length; fd++) {
      T value = get(fd);
      if (value != null) {
        found.add(value);
      }
    }
    return found;
  }
}
