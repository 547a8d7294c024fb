package dev.verbena.transport;

import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.transport.errors.Errors;
import dev.verbena.transport.poll.TransportPoller;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a peer from new to connected, as a client or for a server. */
final class Setup {
  private final DeviceContexts contexts;
  private final Link link;
  private final @Nullable ConnectionRequest request;
  private volatile @Nullable InetSocketAddress remote;
  private volatile @Nullable SharedReceives shared;
  private volatile @Nullable Messenger messenger;
  private volatile boolean begun;

  // Guarded by this.
  private @Nullable QueuePairBinding binding;
  private boolean abandoned;

  Setup(DeviceContexts contexts, Link link, @Nullable ConnectionRequest request) {
    this.contexts = contexts;
    this.link = link;
    this.request = request;
    remote = request == null ? null : request.remoteAddress();
  }

  Optional<InetSocketAddress> remote() {
    return Optional.ofNullable(remote);
  }

  InetSocketAddress local() {
    Connection connection = link.connection();
    if (request != null) {
      return request.localAddress();
    } else if (connection == null) {
      throw Peer.notConnected();
    }
    return connection.localAddress();
  }

  boolean hasBegun() {
    return begun;
  }

  boolean sharesReceives() {
    return shared != null;
  }

  @Nullable Messenger messenger() {
    return messenger;
  }

  synchronized void share(SharedReceives receives) {
    checkUnused("shared receives");
    shared = receives;
  }

  synchronized void manage(Messenger manager) {
    checkUnused("a messenger");
    messenger = manager;
  }

  void connect(InetSocketAddress address) throws InterruptedException {
    if (request != null) {
      throw new IllegalStateException("This peer came to a server, so accept it");
    }
    begin();
    remote = address;
    finish(
        () ->
            greeted(
                contexts
                    .devices
                    .connect(
                        address,
                        device -> attempt(open(contexts.of(device)), to -> to.connect(address)))
                    .privateData()));
  }

  void accept() throws InterruptedException {
    ConnectionRequest asking = request;
    if (asking == null) {
      throw new IllegalStateException("This peer did not come to a server, so connect it");
    }
    begin();
    finish(
        () -> {
          greeted(asking.privateData());
          attempt(binding(), connection -> connection.accept(asking));
        });
  }

  /** Returns the connection. A server's is made now if need be, so that it can be given keys. */
  synchronized QueuePairBinding binding() {
    if (binding == null && request == null) {
      throw Peer.notConnected();
    }
    return binding != null ? binding : open(link.context().orElseThrow());
  }

  /** Turns away a client that was never accepted. */
  synchronized void abandon() {
    abandoned = true;
    if (request != null) {
      request.close();
    }
    if (binding != null) {
      binding.close();
      contexts.grants.endAll(binding.connection());
    }
  }

  private interface Handshake {
    void run() throws InterruptedException;
  }

  private interface Step {
    void run(Connection connection) throws InterruptedException;
  }

  private synchronized void begin() {
    TransportPoller.checkMayBlock();
    if (begun) {
      throw new IllegalStateException("A peer connects once; make a new one");
    }
    begun = true;
  }

  private void finish(Handshake handshake) throws InterruptedException {
    try {
      handshake.run();
      contexts.poller.call(this::established, contexts.timeout());
    } catch (RuntimeException e) {
      link.abort(Errors.wrap(e));
      throw e;
    } catch (InterruptedException e) {
      link.abort(null);
      throw e;
    }
  }

  private void greeted(byte[] greeting) {
    Messenger manager = messenger;
    if (manager != null) {
      manager.greeted(greeting);
    }
  }

  private void established() {
    link.established();
    Messenger manager = messenger;
    if (manager != null) {
      manager.established();
    }
  }

  private synchronized QueuePairBinding open(DeviceContext context) {
    if (abandoned) {
      throw Errors.here(link.whyEnded());
    }
    Messenger manager = messenger;
    binding =
        QueuePairBinding.open(context, manager == null ? new byte[0] : manager.greeting(), shared);
    return binding;
  }

  private Connection attempt(QueuePairBinding on, Step step) throws InterruptedException {
    try {
      contexts.poller.call(() -> link.attach(on), contexts.timeout());
      step.run(on.connection());
      return on.connection();
    } catch (RuntimeException | InterruptedException e) {
      on.close();
      throw e;
    }
  }

  private void checkUnused(String what) {
    OpQueue receives = link.queue(Op.RECEIVE);
    if (begun
        || binding != null
        || shared != null
        || messenger != null
        || receives.handedOver + receives.size() > 0) {
      throw new IllegalStateException(
          "Only a peer that is not yet connected, and has no other receives and no locations, can have "
              + what);
    }
  }
}
