package dev.verbena.transport;

import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Limit;
import dev.verbena.transport.poll.TransportPoller;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A transport's share of one device: a domain, and one completion queue for all its peers. */
final class DeviceContext implements Consumer<Completion> {
  final ProtectionDomain domain;
  final long maxMessage;
  final long maxReadPieces;

  /** Without windows, only a domain for each peer keeps one from using another's keys. */
  final boolean hasWindows;

  private final Device device;
  private final CompletionQueue completions;
  private final ConnectionOptions connections;

  DeviceContext(Device device, TransportOptions options, TransportPoller poller) {
    this.device = device;
    ConnectionOptions asked = options.connection;
    // A read that is split has a place for each piece.
    int sendDepth = asked.sendDepth() + asked.maxPieces() - 1;
    long capacity = (long) options.maxPeers * (sendDepth + asked.receiveDepth());
    completions =
        device.newCompletionQueue(
            (int)
                Math.min(
                    capacity + SharedReceives.MOST, device.limit(Limit.COMPLETION_QUEUE_CAPACITY)));
    domain = new ProtectionDomain(device);
    connections = asked.sendDepth(sendDepth).completions(completions);
    maxMessage = device.limit(Limit.MESSAGE_SIZE);
    maxReadPieces = device.limit(Limit.READ_PIECES);
    hasWindows = device.supports(Capability.WINDOWS);
    poller.add(completions, this);
  }

  Device device() {
    return device;
  }

  ConnectionOptions connections() {
    return connections;
  }

  /** Polls until nothing is left or a condition holds. */
  void drain(BooleanSupplier enough) {
    // However busy other peers are, what was in the queue is out after this many.
    int left = completions.capacity();
    for (int polled = 1; polled > 0 && left > 0 && !enough.getAsBoolean(); left -= polled) {
      polled = completions.poll(this);
    }
  }

  @Override
  public void accept(Completion completion) {
    if (completion.queuePair().attachment() instanceof Link link) {
      link.completed(completion);
    }
  }

  void closeQueue() {
    completions.close();
  }
}
