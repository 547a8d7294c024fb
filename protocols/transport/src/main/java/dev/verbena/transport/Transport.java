package dev.verbena.transport;

import dev.verbena.core.Access;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.support.Beans;
import dev.verbena.runtime.ExitTasks;
import dev.verbena.runtime.Threads;
import dev.verbena.transport.errors.Errors;
import dev.verbena.transport.poll.Deadline;
import dev.verbena.transport.poll.TransportPoller;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes servers, peers and buffers, and runs the thread that polls for them.
 *
 * <pre>{@code
 * try (Transport transport = Transport.open()) {
 *   Peer server = transport.connect(address);
 *   server.send(transport.allocate(64).set("hello"));
 * }
 * }</pre>
 *
 * <p>An open transport keeps the JVM alive. Closing it closes everything made from it.
 */
public final class Transport implements AutoCloseable {
  private final DeviceContexts contexts;
  private final Set<Server> servers = new HashSet<>();
  private final Set<Peer> peers = new HashSet<>();
  private final Runnable atExit = this::deliverAtExit;
  private boolean closed;

  private Transport(DeviceContexts contexts) {
    this.contexts = contexts;
  }

  /** Opens a transport that picks devices by address: shared memory, a card, else iWARP. */
  public static Transport open() {
    return open(Devices.automatic(), TransportOptions.defaults());
  }

  /** Opens a transport that uses only the device with this name. */
  public static Transport open(String device) {
    return open(Devices.named(device, DeviceOptions.defaults()), TransportOptions.defaults());
  }

  /**
   * Opens a transport with options. It takes the devices over, and closing it closes them; to keep
   * a device for other uses, lend it with {@link Devices#of}.
   */
  public static Transport open(Devices devices, TransportOptions options) {
    DeviceContexts contexts =
        new DeviceContexts(Objects.requireNonNull(devices), Objects.requireNonNull(options));
    contexts.poller.start();
    Transport transport = new Transport(contexts);
    ExitTasks.add(transport.atExit);
    Beans.show(contexts.counts);
    return transport;
  }

  /** Listens on a local address, or on all with the wildcard. Port 0 picks a free port. */
  public synchronized Server listen(InetSocketAddress address, Server.Handler handler) {
    Objects.requireNonNull(handler);
    checkOpen();
    Server server =
        new Server(this, contexts.devices.listen(address, contexts.options.listening), handler);
    servers.add(server);
    try {
      server.start(contexts);
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
    return server;
  }

  /** Makes a peer that is not yet connected, so that receives can wait for the first message. */
  public Peer newPeer() {
    return newPeer(null, null);
  }

  /** Makes a peer and {@linkplain Peer#connect connects} it. */
  public Peer connect(InetSocketAddress address) throws InterruptedException {
    TransportPoller.checkMayBlock();
    Peer peer = newPeer();
    peer.connect(address);
    return peer;
  }

  /** Allocates a zeroed buffer. Peers can do to it only what the access allows. */
  public Buffer allocate(long size, Access... access) {
    return Memory.allocate(contexts, size, access).whole();
  }

  /** Makes a buffer of native memory, such as a mapped file, whose arena is not confined. */
  public Buffer register(MemorySegment memory, Access... access) {
    return Memory.register(contexts, memory, access).whole();
  }

  /** Makes a buffer of a direct or mapped one, from its position to its limit. */
  public Buffer register(ByteBuffer memory, Access... access) {
    return register(MemorySegment.ofBuffer(memory), access);
  }

  /** Allocates a pool of buffers. */
  public BufferPool newPool(int count, long size, Access... access) {
    return new BufferPool(contexts, count, size, access);
  }

  /**
   * Makes receives for peers to share. The callback gets each message in a buffer that is posted
   * again when it returns.
   */
  public SharedReceives newSharedReceives(
      int count, long size, OnSuccess<? super Buffer> onMessage) {
    return new SharedReceives(contexts, count, size, onMessage);
  }

  /**
   * Stops the servers, {@linkplain Peer#close closes} the peers, and frees the buffers. If a
   * callback calls it, it returns at once and this goes on.
   *
   * @throws RdmaException once all is closed, if a {@link Messenger} accepted messages that were
   *     not delivered
   */
  @Override
  public void close() {
    if (Callbacks.areRunningHere()) {
      Threads.startVirtual("verbena-close", this::close);
      return;
    }
    List<Server> listening;
    List<Peer> connected;
    synchronized (this) {
      closed = true;
      listening = List.copyOf(servers);
      connected = List.copyOf(peers);
    }
    listening.forEach(Server::close);
    Ending.close(connected, contexts.timeout());
    contexts.poller.finish(contexts.timeout());
    contexts.close();
    Beans.hide(contexts.counts);
    ExitTasks.remove(atExit);
    Ending.checkDelivered(connected);
  }

  synchronized Peer newPeer(@Nullable DeviceContext context, @Nullable ConnectionRequest request) {
    checkOpen();
    long connections = contexts.counts.peers.get();
    if (connections >= contexts.options.maxPeers) {
      throw new RdmaException(
          Reason.LIMIT_EXCEEDED,
          "The transport has " + connections + " peers already",
          "Close some, or raise TransportOptions.maxPeers.");
    }
    Peer peer = new Peer(contexts, context, request, this::retire);
    contexts.counts.peers.incrementAndGet();
    peers.add(peer);
    return peer;
  }

  synchronized void forget(Server server) {
    servers.remove(server);
  }

  /** A peer's place is free before its disconnect callbacks, but a close waits for those. */
  @SuppressWarnings("FutureReturnValueIgnored") // Its future never fails.
  private synchronized void retire(Peer peer) {
    contexts.counts.peers.decrementAndGet();
    peer.whenDisconnected().thenAccept(this::forget);
  }

  private synchronized void forget(Peer peer) {
    peers.remove(peer);
  }

  /** It closes nothing, since other shutdown hooks may be using the transport. */
  private void deliverAtExit() {
    List<Peer> connected;
    synchronized (this) {
      connected = List.copyOf(peers);
    }
    Deadline deadline = new Deadline(contexts.timeout());
    for (Peer peer : connected) {
      Messenger messenger = peer.setup.messenger();
      if (messenger != null) {
        messenger.awaitDelivery(deadline);
      }
    }
    Ending.checkDelivered(connected);
  }

  private void checkOpen() {
    if (closed) {
      throw Errors.closed("transport");
    }
  }
}
