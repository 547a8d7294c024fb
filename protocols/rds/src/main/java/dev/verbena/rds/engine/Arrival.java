package dev.verbena.rds.engine;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A message in a port's queue. */
public final class Arrival {
  public @Nullable InetSocketAddress sender;
  public int length;

  /** 0 if the message came with none. */
  public long cookie;

  long position;

  /** Storing a reference can cost a fence under G1, so an unchanged one is left alone. */
  @SuppressWarnings("ReferenceEquality")
  public void from(@Nullable InetSocketAddress address) {
    if (sender != address) {
      sender = address;
    }
  }
}
