package dev.verbena.core;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** How to make a datagram endpoint. Immutable: each setter returns a changed copy. */
public final class DatagramOptions {
  /** The queue key of librdmacm's {@code RDMA_PS_UDP} endpoints and groups, and the default. */
  public static final int IP_QUEUE_KEY = 0x0123_4567;

  private static final DatagramOptions DEFAULTS = new DatagramOptions(new Values());

  // Changed only before the constructor, so the final field publishes it safely.
  private final Values values;

  private DatagramOptions(Values values) {
    this.values = values;
  }

  /** Returns the defaults. */
  public static DatagramOptions defaults() {
    return DEFAULTS;
  }

  /** Sets one queue for all completions. By default an endpoint makes and closes its own. */
  public DatagramOptions completions(CompletionQueue queue) {
    return sendCompletions(queue).receiveCompletions(queue);
  }

  /** Sets the protection domain. The default is the {@linkplain Device#domain device's own}. */
  public DatagramOptions domain(Domain domain) {
    return with(copy -> copy.queues = copy.queues.domain(domain));
  }

  /** Returns the domain, if one was set. */
  public Optional<Domain> domain() {
    return values.queues.domain();
  }

  /** Sets where sends complete. */
  public DatagramOptions sendCompletions(CompletionQueue sendCompletions) {
    return with(copy -> copy.queues = copy.queues.sendCompletions(sendCompletions));
  }

  /** Returns where sends complete, if it was set. */
  public Optional<CompletionQueue> sendCompletions() {
    return values.queues.sendCompletions();
  }

  /** Sets where receives complete. */
  public DatagramOptions receiveCompletions(CompletionQueue receiveCompletions) {
    return with(copy -> copy.queues = copy.queues.receiveCompletions(receiveCompletions));
  }

  /** Returns where receives complete, if it was set. */
  public Optional<CompletionQueue> receiveCompletions() {
    return values.queues.receiveCompletions();
  }

  /** Takes receives from a shared queue of the same domain, instead of posting them here. */
  public DatagramOptions sharedReceives(SharedReceiveQueue sharedReceives) {
    return with(copy -> copy.queues = copy.queues.sharedReceives(sharedReceives));
  }

  /** Returns the shared receive queue, if one was set. */
  public Optional<SharedReceiveQueue> sharedReceives() {
    return values.queues.sharedReceives();
  }

  /** Sets how many sends the send queue holds, until they are polled. The default is 128. */
  public DatagramOptions sendDepth(int sendDepth) {
    return with(copy -> copy.queues = copy.queues.sendDepth(sendDepth));
  }

  /** Returns the depth of the send queue. */
  public int sendDepth() {
    return values.queues.sendDepth();
  }

  /** Sets how many receives the receive queue holds, until they are polled. The default is 128. */
  public DatagramOptions receiveDepth(int receiveDepth) {
    return with(copy -> copy.queues = copy.queues.receiveDepth(receiveDepth));
  }

  /** Returns the depth of the receive queue. */
  public int receiveDepth() {
    return values.queues.receiveDepth();
  }

  /** Sets how many pieces a request may gather from or scatter to. The default is 1. */
  public DatagramOptions maxPieces(int maxPieces) {
    return with(copy -> copy.queues = copy.queues.maxPieces(maxPieces));
  }

  /** Returns how many pieces a request may have. */
  public int maxPieces() {
    return values.queues.maxPieces();
  }

  /** As {@link ConnectionOptions#maxInline(int)}. */
  public DatagramOptions maxInline(int maxInline) {
    return with(copy -> copy.queues = copy.queues.maxInline(maxInline));
  }

  /** Returns how many bytes may be inline. */
  public int maxInline() {
    return values.queues.maxInline();
  }

  /** Sets how long a lookup, a join or finding a path may take. The default is 10 seconds. */
  public DatagramOptions timeout(Duration timeout) {
    return with(copy -> copy.queues = copy.queues.timeout(timeout));
  }

  /** Returns how long setup may take. */
  public Duration timeout() {
    return values.queues.timeout();
  }

  /**
   * Sets the key that a datagram must carry to be received. It keeps applications apart, and is no
   * secret. Keys with the top bit set are reserved.
   */
  public DatagramOptions queueKey(int queueKey) {
    return with(copy -> copy.queueKey = OptionChecks.queueKey(queueKey));
  }

  /** Returns the queue key. */
  public int queueKey() {
    return values.queueKey;
  }

  /** Sets the TTL of what is sent, to groups too; 1 stays on the subnet. The default is 64. */
  public DatagramOptions hopLimit(int hopLimit) {
    return with(copy -> copy.hopLimit = OptionChecks.between(1, 255, hopLimit, "hopLimit"));
  }

  /** Returns the TTL. */
  public int hopLimit() {
    return values.hopLimit;
  }

  /** As {@link ConnectionOptions#trafficClass(int)}. */
  public DatagramOptions trafficClass(int trafficClass) {
    return with(copy -> copy.queues = copy.queues.trafficClass(trafficClass));
  }

  /** Returns the traffic class. */
  public int trafficClass() {
    return values.queues.trafficClass();
  }

  /** As {@link ConnectionOptions#serviceLevel(int)}. */
  public DatagramOptions serviceLevel(int serviceLevel) {
    return with(copy -> copy.queues = copy.queues.serviceLevel(serviceLevel));
  }

  /** Returns the service level. */
  public int serviceLevel() {
    return values.queues.serviceLevel();
  }

  /**
   * Sets whether an endpoint receives what it sends to a group that it has joined. By default it
   * does. Other members on the same host receive it either way.
   */
  public DatagramOptions multicastLoopback(boolean multicastLoopback) {
    return with(copy -> copy.multicastLoopback = multicastLoopback);
  }

  /** Returns whether an endpoint hears itself. */
  public boolean multicastLoopback() {
    return values.multicastLoopback;
  }

  private DatagramOptions with(Consumer<Values> change) {
    Values copy = new Values();
    copy.queues = values.queues;
    copy.queueKey = values.queueKey;
    copy.hopLimit = values.hopLimit;
    copy.multicastLoopback = values.multicastLoopback;
    change.accept(copy);
    return new DatagramOptions(copy);
  }

  private static final class Values {
    // What both kinds of queue pair have is checked and defaulted there.
    ConnectionOptions queues = ConnectionOptions.defaults();
    int queueKey = IP_QUEUE_KEY;
    int hopLimit = 64;
    boolean multicastLoopback = true;
  }
}
