package dev.verbena.transport;

/**
 * What a transport counts beside its devices. JMX has it under {@code
 * dev.verbena.transport:type=Transport}.
 */
public interface TransportMXBean {
  /** Returns how many peers are open. */
  long getPeers();

  /** Returns the sum of {@link Statistics#errors} over all peers so far. */
  long getErrors();

  /** Returns the sum of {@link Statistics#callbacksThatThrew} over all peers so far. */
  long getCallbacksThatThrew();
}
