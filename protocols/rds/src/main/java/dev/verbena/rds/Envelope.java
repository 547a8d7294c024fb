package dev.verbena.rds;

import dev.verbena.rds.engine.Arrival;
import java.net.InetSocketAddress;

/**
 * What a receive found besides the bytes. One is filled again and again, so nothing is allocated.
 */
public final class Envelope {
  private final Arrival arrival = new Arrival();
  private int copied;

  /** Makes an empty one. */
  public Envelope() {}

  /** Returns the socket that sent the message. Its port is 0 in the answer to a ping. */
  public InetSocketAddress sender() {
    InetSocketAddress sender = arrival.sender;
    if (sender == null) {
      throw new IllegalStateException("No message has been received into this envelope");
    }
    return sender;
  }

  /** Returns the length of the whole message. */
  public int length() {
    return arrival.length;
  }

  /** Returns whether the buffer had no room for the end of the message. */
  public boolean isTruncated() {
    return copied < arrival.length;
  }

  /** Returns the cookie that came with the message, or 0. */
  public long cookie() {
    return arrival.cookie;
  }

  void fill(Arrival from, int room) {
    arrival.from(from.sender);
    arrival.length = from.length;
    arrival.cookie = from.cookie;
    copied = Math.min(room, from.length);
  }
}
