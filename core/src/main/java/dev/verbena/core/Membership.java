package dev.verbena.core;

/**
 * An endpoint's place in a multicast group, and the destination that reaches all of the group.
 * Closing it leaves the group.
 */
public interface Membership extends Destination {
  /** Returns whether it came from {@link DatagramEndpoint#joinToSend}. */
  boolean isSendOnly();
}
