package dev.verbena.runtime;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Steps whose failure leaves nothing to do. */
public final class Quietly {
  private Quietly() {}

  /** Closes a socket or a selector, if there is one. */
  public static void close(@Nullable Closeable resource) {
    try {
      if (resource != null) {
        resource.close();
      }
    } catch (IOException _) {
      // The descriptor is released all the same.
    }
  }
}
