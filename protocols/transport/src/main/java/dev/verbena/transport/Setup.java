package dev.verbena.transport;

import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a peer from new to connected, as a client or for a server. */
final class Setup {
  private final Lanes lanes;
  private final Link link;
  private final @Nullable ConnectionRequest request;
  private volatile @Nullable InetSocketAddress remote;
  private volatile @Nullable SharedReceives shared;
  private volatile @Nullable Messenger messenger;
  private volatile boolean begun;

  Setup(Lanes lanes, Link link, @Nullable ConnectionRequest request) {
    this.lanes = lanes;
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
      throw new IllegalStateException("The peer has not been connected");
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
                lanes
                    .devices
                    .connect(
                        address, device -> attempt(lanes.of(device), to -> to.connect(address)))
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
          attempt(link.lane().orElseThrow(), connection -> connection.accept(asking));
        });
  }

  /** Turns away a client that was never accepted. */
  void abandon() {
    if (request != null) {
      request.close();
    }
  }

  private interface Handshake {
    void run() throws InterruptedException;
  }

  private interface Step {
    void run(Connection connection) throws InterruptedException;
  }

  private synchronized void begin() {
    Poller.checkMayBlock();
    if (begun) {
      throw new IllegalStateException("A peer connects once; make a new one");
    }
    begun = true;
  }

  private void finish(Handshake handshake) throws InterruptedException {
    try {
      handshake.run();
      lanes.poller.call(this::established, lanes.timeout());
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

  private Connection attempt(Lane lane, Step step) throws InterruptedException {
    ConnectionOptions options = lane.connections();
    Messenger manager = messenger;
    if (manager != null) {
      options = options.privateData(manager.greeting());
    }
    SharedReceives pooled = shared;
    SharedReceives.OnDevice receives = pooled == null ? null : pooled.on(lane);
    if (receives != null) {
      options = options.sharedReceives(receives.queue());
    }
    Connection connection = lane.device().newConnection(options);
    try {
      lanes.poller.call(() -> link.attach(lane, connection, receives), lanes.timeout());
      step.run(connection);
      return connection;
    } catch (RuntimeException | InterruptedException e) {
      connection.close();
      throw e;
    }
  }

  private void checkUnused(String what) {
    OpQueue receives = link.queue(Op.RECEIVE);
    if (begun || shared != null || messenger != null || receives.handedOver + receives.size() > 0) {
      throw new IllegalStateException(
          "Only a peer that is not yet connected, and has no other receives, can have " + what);
    }
  }
}
