package dev.verbena.sdp.rules;

/** The protocol that a socket is to use. */
public enum Route {
  /** SDP on the wire, or no connection. */
  SDP,
  /** TCP for the connection's whole life. */
  TCP,
  /** TCP at first. The agent may move the connection to a faster path. */
  BOTH
}
