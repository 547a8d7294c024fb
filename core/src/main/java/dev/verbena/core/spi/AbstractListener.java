package dev.verbena.core.spi;

import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;

/** A listener's backlog. The device feeds it through {@link #offer}. */
public abstract class AbstractListener extends Resource implements Listener {
  private final ListenOptions options;
  private final Mailbox<ConnectionRequest> backlog;

  protected AbstractListener(AbstractDevice device, ListenOptions options) {
    super("listener", device);
    this.options = options;
    this.backlog = new Mailbox<>("listener", options.backlog(), device.events()::execute);
  }

  /** Stops listening. The port must be free when this returns. */
  protected abstract void releaseListener();

  public final ListenOptions options() {
    return options;
  }

  /** Returns whether the options allow a peer. {@link #offer} asks too. */
  public final boolean admits(InetAddress peer) {
    return options.peers().isEmpty() || options.peers().contains(peer);
  }

  /** Queues a request for the program, or refuses it. Any thread may call it. */
  public final void offer(AbstractConnectionRequest request) {
    request.device().unanswered().add(request);
    if (!admits(request.remoteAddress().getAddress()) || !backlog.offer(request)) {
      request.refuse();
    }
  }

  @Override
  public final Optional<ConnectionRequest> poll() {
    return backlog.poll();
  }

  @Override
  public final Optional<ConnectionRequest> await(Duration timeout) throws InterruptedException {
    return backlog.await(timeout);
  }

  @Override
  public final Connection accept(ConnectionOptions options) throws InterruptedException {
    try (ConnectionRequest request = await(options.timeout()).orElseThrow(() -> quiet(options))) {
      return request.accept(options);
    }
  }

  @Override
  public final void onReady(Runnable callback) {
    backlog.onReady(callback);
  }

  @Override
  public final boolean arm() {
    return backlog.arm();
  }

  @Override
  protected final void release() {
    backlog.close();
    for (var waiting = backlog.poll(); waiting.isPresent(); waiting = backlog.poll()) {
      ((AbstractConnectionRequest) waiting.get()).refuse();
    }
    releaseListener();
  }

  private RdmaException quiet(ConnectionOptions options) {
    return new RdmaException(
        Reason.TIMED_OUT,
        "Nobody connected to %s within %d ms"
            .formatted(Failures.text(address()), options.timeout().toMillis()),
        "Start the client, raise the timeout, or loop on Listener.await.");
  }
}
