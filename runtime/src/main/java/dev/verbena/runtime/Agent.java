package dev.verbena.runtime;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Work that an {@link EventLoop} does in short turns, from when it is woken until it has none. */
public abstract class Agent {
  final AtomicBoolean queued = new AtomicBoolean();

  // Guarded by the loop that has it queued.
  @Nullable Agent next;

  protected Agent() {}

  /** Does a bounded amount of work without blocking, and returns whether it wants another turn. */
  protected abstract boolean doWork();
}
