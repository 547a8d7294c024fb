package dev.verbena.core.spi;

import dev.verbena.core.Capability;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Domain;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection's options, checked against its device, with the defaults filled in. */
public final class ConnectionSetup {
  private final AbstractDevice device;
  private final ConnectionOptions options;
  private final AbstractDomain domain;
  private final @Nullable AbstractSharedReceiveQueue sharedReceives;
  private final AbstractCompletionQueue sendCompletions;
  private final AbstractCompletionQueue receiveCompletions;
  private final Object receiveClaimant;

  private ConnectionSetup(AbstractDevice device, ConnectionOptions options) {
    this.device = device;
    this.options = options;
    sharedReceives =
        options
            .sharedReceives()
            .map(queue -> device.sibling(AbstractSharedReceiveQueue.class, queue))
            .orElse(null);
    Domain usual = sharedReceives == null ? device.domain() : sharedReceives.domain();
    domain = device.sibling(AbstractDomain.class, options.domain().orElse(usual));
    // Without windows, only a domain for each keeps apart the peers that share receives.
    if (sharedReceives != null
        && sharedReceives.domain() != domain
        && device.supports(Capability.WINDOWS)) {
      throw new IllegalArgumentException(
          "The shared receive queue belongs to another domain than the connection");
    }
    receiveClaimant = sharedReceives == null ? new Object() : sharedReceives;

    Optional<AbstractCompletionQueue> sends = options.sendCompletions().map(this::usable);
    Optional<AbstractCompletionQueue> receives = options.receiveCompletions().map(this::usable);
    int ownCapacity =
        (sends.isEmpty() ? options.sendDepth() : 0) + (receives.isEmpty() ? receiveDepth() : 0);
    sendCompletions = sends.orElseGet(() -> device.newCompletionQueue(ownCapacity));
    receiveCompletions =
        receives.orElseGet(
            () -> sends.isEmpty() ? sendCompletions : device.newCompletionQueue(ownCapacity));
  }

  /** Checks the options and takes room in the completion queues. Needs the setup lock. */
  static ConnectionSetup reserve(AbstractDevice device, ConnectionOptions asked) {
    ConnectionOptions options = asked;
    if (asked.maxInline() == ConnectionOptions.defaults().maxInline()) {
      options = asked.maxInline((int) Math.min(asked.maxInline(), device.limit(Limit.INLINE_SIZE)));
    }
    device.checkRange(Limit.QUEUE_DEPTH, 1, options.sendDepth(), "sendDepth");
    device.checkRange(Limit.QUEUE_DEPTH, 1, options.receiveDepth(), "receiveDepth");
    device.checkRange(Limit.PIECES, 1, options.maxPieces(), "maxPieces");
    device.checkRange(Limit.INLINE_SIZE, 0, options.maxInline(), "maxInline");
    device.checkServicePrefix(options.servicePrefix());
    // A bad system property must fail here, in the caller's thread, and not during the handshake.
    var _ = options.trafficClass();
    var _ = options.serviceLevel();
    var _ = options.ackTimeout();

    ConnectionSetup setup = new ConnectionSetup(device, options);
    try {
      setup.sendCompletions.claims().take(setup, options.sendDepth());
      setup.receiveCompletions.claims().take(setup.receiveClaimant, setup.receiveDepth());
    } catch (RdmaException e) {
      setup.sendCompletions.claims().giveBack(setup);
      setup.closeOwnQueues();
      throw e;
    }
    return setup;
  }

  public AbstractDevice device() {
    return device;
  }

  public ConnectionOptions options() {
    return options;
  }

  public AbstractDomain domain() {
    return domain;
  }

  public AbstractCompletionQueue sendCompletions() {
    return sendCompletions;
  }

  public AbstractCompletionQueue receiveCompletions() {
    return receiveCompletions;
  }

  public @Nullable AbstractSharedReceiveQueue sharedReceives() {
    return sharedReceives;
  }

  /** Returns the depth of the receive queue, shared or not. */
  public int receiveDepth() {
    return sharedReceives == null ? options.receiveDepth() : sharedReceives.depth();
  }

  Resource[] needs() {
    return Stream.of(domain, sendCompletions, receiveCompletions, sharedReceives)
        .filter(Objects::nonNull)
        .toArray(Resource[]::new);
  }

  void giveBack() {
    sendCompletions.claims().giveBack(this);
    receiveCompletions.claims().giveBack(receiveClaimant);
    closeOwnQueues();
  }

  private void closeOwnQueues() {
    if (options.sendCompletions().isEmpty()) {
      sendCompletions.close();
    }
    if (options.receiveCompletions().isEmpty()) {
      receiveCompletions.close();
    }
  }

  private AbstractCompletionQueue usable(CompletionQueue given) {
    AbstractCompletionQueue queue = device.sibling(AbstractCompletionQueue.class, given);
    queue.checkOpen();
    return queue;
  }
}
