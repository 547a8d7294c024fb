package dev.verbena.iwarp.engine;

/** What is known of the other end. */
final class PeerState {
  /** Whether it greeted as verbena does, and so takes {@link ControlMessage}s. */
  boolean isVerbena;

  /** Whether this end may send its requests yet. */
  boolean isReady;

  /** How long its sends wait for a receive. By the standard they do not. */
  int retries;

  /** Whether it has shown a sign of life since this was last cleared. */
  boolean wasHeard;

  void greeted(long greeting) {
    isVerbena = true;
    retries = ControlMessage.retries(greeting);
  }
}
