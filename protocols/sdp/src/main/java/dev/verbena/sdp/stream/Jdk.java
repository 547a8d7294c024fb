package dev.verbena.sdp.stream;

import java.nio.channels.spi.SelectorProvider;
import java.util.Objects;

/**
 * Finds the JDK's own TCP channels. Once the agent has put ours in their place, that takes one of
 * the JDK's internals, which the agent opens to this class.
 */
public final class Jdk {

  private static volatile boolean displaced;

  private Jdk() {}

  /** Says that the usual way to make a channel now leads to ours. */
  public static void displace() {
    displaced = true;
    // What a later JDK has moved must fail now, and not in the middle of the program.
    Objects.requireNonNull(provider());
  }

  /** Returns the provider of TCP channels. */
  public static SelectorProvider provider() {
    if (!displaced) {
      return SelectorProvider.provider();
    }
    try {
      return (SelectorProvider)
          Class.forName("sun.nio.ch.DefaultSelectorProvider").getMethod("get").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  private static LinkageError unsupported(ReflectiveOperationException e) {
    return new LinkageError(
        "The SDP agent cannot reach the TCP channels of Java %s. Use Java 25, or a newer verbena."
            .formatted(Runtime.version()),
        e);
  }
}
