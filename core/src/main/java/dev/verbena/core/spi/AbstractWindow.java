package dev.verbena.core.spi;

import dev.verbena.core.Window;

/** A key for part of a region: a type 2 memory window, in the terms of verbs. */
public abstract class AbstractWindow extends Resource implements Window {
  protected AbstractWindow(AbstractRegion region) {
    super("window", region);
  }
}
