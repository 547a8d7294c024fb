package dev.verbena.core;

import java.net.InetAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.Set;

/** How to listen. Immutable: each setter returns a changed copy. */
public final class ListenOptions {
  private static final ListenOptions DEFAULTS =
      new ListenOptions(
          1024, Duration.ofSeconds(10), Set.of(), ConnectionOptions.IP_SERVICE_PREFIX);

  private final int backlog;
  private final Duration handshakeTimeout;
  private final Set<InetAddress> peers;
  private final long servicePrefix;

  private ListenOptions(
      int backlog, Duration handshakeTimeout, Set<InetAddress> peers, long servicePrefix) {
    this.backlog = backlog;
    this.handshakeTimeout = handshakeTimeout;
    this.peers = peers;
    this.servicePrefix = servicePrefix;
  }

  /** Returns the defaults. */
  public static ListenOptions defaults() {
    return DEFAULTS;
  }

  /** Sets how many requests may wait to be taken; more are refused. The default is 1,024. */
  public ListenOptions backlog(int requests) {
    OptionChecks.atLeast(1, requests, "backlog");
    return new ListenOptions(requests, handshakeTimeout, peers, servicePrefix);
  }

  /** Returns how many requests may wait. */
  public int backlog() {
    return backlog;
  }

  /** Sets how long a client may take to state its request. The default is 10 seconds. */
  public ListenOptions handshakeTimeout(Duration timeout) {
    OptionChecks.positive(timeout, "handshakeTimeout");
    return new ListenOptions(backlog, timeout, peers, servicePrefix);
  }

  /** Returns how long a client may take. */
  public Duration handshakeTimeout() {
    return handshakeTimeout;
  }

  /** Refuses requests from any address but these. By default all may ask. */
  public ListenOptions peers(Collection<? extends InetAddress> allowed) {
    OptionChecks.atLeast(1, allowed.size(), "The number of peers");
    return new ListenOptions(backlog, handshakeTimeout, Set.copyOf(allowed), servicePrefix);
  }

  /** Returns the addresses that may ask; empty if all may. */
  public Set<InetAddress> peers() {
    return peers;
  }

  /** Listens in another space of service ids; see {@link ConnectionOptions#servicePrefix(long)}. */
  public ListenOptions servicePrefix(long prefix) {
    return new ListenOptions(backlog, handshakeTimeout, peers, OptionChecks.servicePrefix(prefix));
  }

  /** Returns the service id less the port. */
  public long servicePrefix() {
    return servicePrefix;
  }
}
