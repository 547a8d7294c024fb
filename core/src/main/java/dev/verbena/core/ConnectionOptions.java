package dev.verbena.core;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How to make a connection. Immutable: each setter returns a changed copy. */
public final class ConnectionOptions {
  /** The retry count that waits for as long as the connection lasts, as in verbs. */
  public static final int RETRY_FOREVER = 7;

  /** The service prefix of ordinary connections: librdmacm's {@code RDMA_PS_TCP}. */
  public static final long IP_SERVICE_PREFIX = 0x0106_0000L;

  private static final ConnectionOptions DEFAULTS = new ConnectionOptions(new Values());

  // Changed only before the constructor, so the final field publishes it safely.
  private final Values values;

  private ConnectionOptions(Values values) {
    this.values = values;
  }

  /** Returns the defaults. */
  public static ConnectionOptions defaults() {
    return DEFAULTS;
  }

  /** Sets one queue for all completions. By default a connection makes and closes its own. */
  public ConnectionOptions completions(CompletionQueue queue) {
    return sendCompletions(queue).receiveCompletions(queue);
  }

  /** Sets the bytes that go to the peer with the request or the acceptance. */
  public ConnectionOptions privateData(byte[] privateData) {
    return with(copy -> copy.privateData = privateData.clone());
  }

  /** Returns the bytes that go to the peer. */
  public byte[] privateData() {
    return values.privateData.clone();
  }

  /** Sets the protection domain. The default is the {@linkplain Device#domain device's own}. */
  public ConnectionOptions domain(Domain domain) {
    return with(copy -> copy.domain = Objects.requireNonNull(domain));
  }

  /** Returns the domain, if one was set. */
  public Optional<Domain> domain() {
    return Optional.ofNullable(values.domain);
  }

  /** Sets where the send queue's requests complete. */
  public ConnectionOptions sendCompletions(CompletionQueue sendCompletions) {
    return with(copy -> copy.sendCompletions = Objects.requireNonNull(sendCompletions));
  }

  /** Returns where sends complete, if it was set. */
  public Optional<CompletionQueue> sendCompletions() {
    return Optional.ofNullable(values.sendCompletions);
  }

  /** Sets where receives complete. */
  public ConnectionOptions receiveCompletions(CompletionQueue receiveCompletions) {
    return with(copy -> copy.receiveCompletions = Objects.requireNonNull(receiveCompletions));
  }

  /** Returns where receives complete, if it was set. */
  public Optional<CompletionQueue> receiveCompletions() {
    return Optional.ofNullable(values.receiveCompletions);
  }

  /** Takes receives from a shared queue of the same domain, instead of posting them here. */
  public ConnectionOptions sharedReceives(SharedReceiveQueue sharedReceives) {
    return with(copy -> copy.sharedReceives = Objects.requireNonNull(sharedReceives));
  }

  /** Returns the shared receive queue, if one was set. */
  public Optional<SharedReceiveQueue> sharedReceives() {
    return Optional.ofNullable(values.sharedReceives);
  }

  /** Sets how many requests the send queue holds, until they are polled. The default is 128. */
  public ConnectionOptions sendDepth(int sendDepth) {
    return with(copy -> copy.sendDepth = OptionChecks.atLeast(1, sendDepth, "sendDepth"));
  }

  /** Returns the depth of the send queue. */
  public int sendDepth() {
    return values.sendDepth;
  }

  /** Sets how many receives the receive queue holds, until they are polled. The default is 128. */
  public ConnectionOptions receiveDepth(int receiveDepth) {
    return with(copy -> copy.receiveDepth = OptionChecks.atLeast(1, receiveDepth, "receiveDepth"));
  }

  /** Returns the depth of the receive queue. */
  public int receiveDepth() {
    return values.receiveDepth;
  }

  /** Sets how many pieces a request may gather from or scatter to. The default is 1. */
  public ConnectionOptions maxPieces(int maxPieces) {
    return with(copy -> copy.maxPieces = OptionChecks.atLeast(1, maxPieces, "maxPieces"));
  }

  /** Returns how many pieces a request may have. */
  public int maxPieces() {
    return values.maxPieces;
  }

  /**
   * Sets how many bytes a request may carry {@linkplain Work#inline inline}. The default is 64, and
   * a device that has fewer gives what it has; asking for any other number beyond its limit fails.
   */
  public ConnectionOptions maxInline(int maxInline) {
    return with(copy -> copy.maxInline = OptionChecks.atLeast(0, maxInline, "maxInline"));
  }

  /** Returns how many bytes may be inline. */
  public int maxInline() {
    return values.maxInline;
  }

  /**
   * Sets how many reads and atomics to offer to have on the wire, each way. The device and the peer
   * may settle on fewer. The default is 16.
   */
  public ConnectionOptions readsInFlight(int readsInFlight) {
    return with(
        copy -> copy.readsInFlight = OptionChecks.atLeast(1, readsInFlight, "readsInFlight"));
  }

  /** Returns how many reads and atomics are offered. */
  public int readsInFlight() {
    return values.readsInFlight;
  }

  /**
   * Sets how often this end's sends try again when the peer has no receive posted: 0 to 6 times, or
   * by default {@link #RETRY_FOREVER}. The pause between tries is the device's.
   */
  public ConnectionOptions receiverNotReadyRetries(int receiverNotReadyRetries) {
    return with(copy -> copy.receiverNotReadyRetries = checkRetries(receiverNotReadyRetries));
  }

  /** Returns how often a send tries again. */
  public int receiverNotReadyRetries() {
    return values.receiverNotReadyRetries;
  }

  /** Sets how long connecting or accepting may take. The default is 10 seconds. */
  public ConnectionOptions timeout(Duration timeout) {
    return with(copy -> copy.timeout = OptionChecks.positive(timeout, "timeout"));
  }

  /** Returns how long setup may take. */
  public Duration timeout() {
    return values.timeout;
  }

  /**
   * Sets about how long a peer may be unreachable before the connection ends. The default is 30
   * seconds. An InfiniBand or a RoCE card probes an idle peer this often, and gives up on a probe
   * or a request after eight times the {@link #ackTimeout}.
   */
  public ConnectionOptions peerTimeout(Duration peerTimeout) {
    return with(copy -> copy.peerTimeout = OptionChecks.positive(peerTimeout, "peerTimeout"));
  }

  /** Returns how long a peer may be unreachable. */
  public Duration peerTimeout() {
    return values.peerTimeout;
  }

  /**
   * Sets how long a packet may go unacknowledged before it is sent again, on InfiniBand and RoCE.
   * The default is the system property {@code verbena.ackTimeoutMs}, or 64 ms. A card rounds it up
   * to 4.096 µs times a power of two, and ends the connection after eight tries.
   */
  public ConnectionOptions ackTimeout(Duration ackTimeout) {
    return with(copy -> copy.ackTimeout = OptionChecks.positive(ackTimeout, "ackTimeout"));
  }

  /** Returns how long a packet may go unacknowledged. */
  public Duration ackTimeout() {
    return values.ackTimeout != null ? values.ackTimeout : ProcessDefaults.ackTimeout();
  }

  /**
   * Sets the traffic class of what this end sends: the DSCP times 4, plus the ECN bits. The default
   * is the system property {@code verbena.trafficClass}, or 0, which leaves it to the host.
   */
  public ConnectionOptions trafficClass(int trafficClass) {
    return with(
        copy -> copy.trafficClass = OptionChecks.between(0, 255, trafficClass, "trafficClass"));
  }

  /** Returns the traffic class. */
  public int trafficClass() {
    return values.trafficClass >= 0 ? values.trafficClass : ProcessDefaults.trafficClass();
  }

  /**
   * Sets the service level, from which a card takes the virtual lane or the 802.1Q priority. The
   * default is the system property {@code verbena.serviceLevel}, or 0, which leaves it to the
   * route. Software devices leave the priority to the kernel, which takes it from the traffic
   * class.
   */
  public ConnectionOptions serviceLevel(int serviceLevel) {
    return with(
        copy -> copy.serviceLevel = OptionChecks.between(0, 15, serviceLevel, "serviceLevel"));
  }

  /** Returns the service level. */
  public int serviceLevel() {
    return values.serviceLevel >= 0 ? values.serviceLevel : ProcessDefaults.serviceLevel();
  }

  /** Sets the address to connect from. By default it follows from the peer's. */
  public ConnectionOptions localAddress(InetSocketAddress localAddress) {
    return with(copy -> copy.localAddress = Objects.requireNonNull(localAddress));
  }

  /** Returns the address to connect from, if one was set. */
  public Optional<InetSocketAddress> localAddress() {
    return Optional.ofNullable(values.localAddress);
  }

  /**
   * Connects to the InfiniBand service id that is this prefix plus the port; SDP's is 0x10000. With
   * any prefix but {@link #IP_SERVICE_PREFIX}, private data travels raw, with no IP header before
   * it.
   */
  public ConnectionOptions servicePrefix(long servicePrefix) {
    return with(copy -> copy.servicePrefix = OptionChecks.servicePrefix(servicePrefix));
  }

  /** Returns the service id less the port. */
  public long servicePrefix() {
    return values.servicePrefix;
  }

  private ConnectionOptions with(Consumer<Values> change) {
    Values copy = values.copy();
    change.accept(copy);
    return new ConnectionOptions(copy);
  }

  private static int checkRetries(int retries) {
    if (retries < 0 || retries > RETRY_FOREVER) {
      throw new IllegalArgumentException(
          "receiverNotReadyRetries must be 0 to 6, or RETRY_FOREVER, not " + retries);
    }
    return retries;
  }

  private static final class Values implements Cloneable {
    byte[] privateData = new byte[0];
    @Nullable Domain domain;
    @Nullable CompletionQueue sendCompletions;
    @Nullable CompletionQueue receiveCompletions;
    @Nullable SharedReceiveQueue sharedReceives;
    int sendDepth = 128;
    int receiveDepth = 128;
    int maxPieces = 1;
    int maxInline = 64;
    int readsInFlight = 16;
    int receiverNotReadyRetries = RETRY_FOREVER;
    Duration timeout = Duration.ofSeconds(10);
    Duration peerTimeout = Duration.ofSeconds(30);
    // These three follow the system properties until they are set.
    @Nullable Duration ackTimeout;
    int trafficClass = -1;
    int serviceLevel = -1;
    @Nullable InetSocketAddress localAddress;
    long servicePrefix = IP_SERVICE_PREFIX;

    Values copy() {
      try {
        return (Values) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }
}
