package dev.verbena.sdp.rules;

/** The protocol that a socket is to use. */
public enum Route {
  SDP,
  TCP,
  /** A server listens on the two at once. A client tries SDP and falls back to TCP. */
  BOTH
}
