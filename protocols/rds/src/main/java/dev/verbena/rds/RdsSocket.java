package dev.verbena.rds;

import com.google.errorprone.annotations.CheckReturnValue;
import dev.verbena.core.Capability;
import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.rds.engine.Header;
import dev.verbena.rds.engine.Port;
import dev.verbena.rds.engine.Transfer;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.NodePoller;
import dev.verbena.rds.node.Remote;
import dev.verbena.runtime.Backoff;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages of 0 bytes to 1 MiB to any socket of any node, and receives from any. Each message
 * that a send accepts arrives once, and in order among those for its node. One for a port that is
 * not bound is dropped; port 0 answers with an empty message. Any thread may call any method.
 *
 * <p>A message is a buffer's remaining bytes. A send copies them, and moves the position past them.
 */
public final class RdsSocket implements AutoCloseable {
  /** The most bytes in a message, a mapping or an RDMA operation. */
  public static final int MAX_MESSAGE = Header.MAX_LENGTH;

  private static final int MOST_NOTIFICATIONS = 1 << 16;

  private final Node node;
  private final NodePoller poller;
  private final Mappings mappings;
  private final Waiting waiting;
  private final Port port;
  private final Consumer<RdsSocket> onClose;

  RdsSocket(Node node, int number, int receiveBuffer, Consumer<RdsSocket> onClose) {
    this.node = node;
    this.onClose = onClose;
    poller = node.poller();
    mappings = new Mappings(node);
    waiting = new Waiting(node, number, receiveBuffer, mappings);
    port = waiting.port;
  }

  /** Returns the node's address and this socket's port. */
  public InetSocketAddress address() {
    return new InetSocketAddress(node.address(), port.number());
  }

  /**
   * Sends, unless the receiver is congested or too much is unacknowledged. Returns whether it did.
   */
  @CheckReturnValue
  public boolean trySend(ByteBuffer message, InetSocketAddress to) {
    return trySend(message, to, null);
  }

  /** As {@link #trySend(ByteBuffer, InetSocketAddress)}, with a cookie or an operation. */
  @CheckReturnValue
  public boolean trySend(ByteBuffer message, InetSocketAddress to, @Nullable Rdma rdma) {
    poller.lock();
    try {
      boolean sent =
          offer(message, to, rdma) || (waiting.test(waiting.forRoom) && offer(message, to, rdma));
      waiting.refused(!sent);
      return sent;
    } finally {
      poller.unlock();
    }
  }

  /** Sends, waiting for room for at most the node's timeout, after which it throws and says why. */
  public void send(ByteBuffer message, InetSocketAddress to) throws InterruptedException {
    send(message, to, null);
  }

  /** As {@link #send(ByteBuffer, InetSocketAddress)}, with a cookie or an operation. */
  public void send(ByteBuffer message, InetSocketAddress to, @Nullable Rdma rdma)
      throws InterruptedException {
    if (!send(message, to, rdma, node.timeoutNs())) {
      throw Delays.ofSend(node, to);
    }
  }

  /** Sends, waiting for room for at most so long. Returns whether it did. */
  @CheckReturnValue
  public boolean send(
      ByteBuffer message, InetSocketAddress to, @Nullable Rdma rdma, Duration timeout)
      throws InterruptedException {
    return send(message, to, rdma, TimeUnit.NANOSECONDS.convert(timeout));
  }

  /** Maps memory, and sends its cookie with a message. */
  public Mapping sendMapped(
      ByteBuffer message, InetSocketAddress to, MemorySegment memory, MapFlag... flags)
      throws InterruptedException {
    Mapping mapping = map(memory, flags);
    try {
      send(message, to, new Rdma().cookie(mapping.cookie()));
      return mapping;
    } catch (InterruptedException | RuntimeException e) {
      mapping.close();
      throw e;
    }
  }

  /** Takes the next message, if one has come. What does not fit in the buffer is dropped. */
  public boolean tryReceive(ByteBuffer into, Envelope envelope) {
    return tryRead(into, envelope, false);
  }

  /** As {@link #tryReceive}, but leaves the whole message to be received. */
  public boolean peek(ByteBuffer into, Envelope envelope) {
    return tryRead(into, envelope, true);
  }

  /**
   * Waits for the next message until one comes, or the thread is interrupted or the socket closed.
   */
  public void receive(ByteBuffer into, Envelope envelope) throws InterruptedException {
    receive(into, envelope, ChronoUnit.FOREVER.getDuration());
  }

  /** Waits for the next message for at most so long, and returns whether one came. */
  public boolean receive(ByteBuffer into, Envelope envelope, Duration timeout)
      throws InterruptedException {
    poller.lock();
    try {
      return waiting.await(waiting.forMessage, TimeUnit.NANOSECONDS.convert(timeout))
          && read(into, envelope, false);
    } finally {
      poller.unlock();
    }
  }

  /**
   * Waits for the next notification for at most so long, which may be zero. Returns whether one
   * came.
   */
  public boolean awaitNotification(Notification into, Duration timeout)
      throws InterruptedException {
    poller.lock();
    try {
      if (!waiting.await(waiting.forNotification, TimeUnit.NANOSECONDS.convert(timeout))) {
        return false;
      }
      into.fill(port.takeOutcome());
      waiting.showLevel();
      return true;
    } finally {
      poller.unlock();
    }
  }

  /**
   * Waits until the peers have acknowledged all that this socket sent.
   *
   * @throws RdmaException if the time runs out, with what holds them up; or if a peer has
   *     restarted, and its former self may not have had some
   */
  public void flush(Duration timeout) throws InterruptedException {
    poller.lock();
    try {
      if (!waiting.await(waiting.forAcknowledgements, TimeUnit.NANOSECONDS.convert(timeout))) {
        throw Delays.ofFlush(node, port.unfinished());
      }
      int lost = port.takeLost();
      if (lost > 0) {
        throw new RdmaException(
            Reason.PEER_LOST,
            "A peer restarted before it had acknowledged " + lost + " message(s)",
            "Send them again if that is safe.");
      }
    } finally {
      poller.unlock();
    }
  }

  /**
   * Takes back what is queued for a socket, and returns how many. Those that have left may still
   * arrive.
   */
  public int cancel(InetSocketAddress to) {
    poller.lock();
    try {
      waiting.check();
      Remote remote = node.find(to.getAddress());
      return remote == null ? 0 : remote.session().cancel(port, to.getPort());
    } finally {
      poller.unlock();
    }
  }

  /** Maps native memory whose arena is not confined. */
  public Mapping map(MemorySegment memory, MapFlag... flags) {
    return add(memory, memory.byteSize(), flags);
  }

  /**
   * Allocates zeroed memory and maps it. On {@code shm}, this is the kind that needs only one copy.
   */
  public Mapping allocate(long size, MapFlag... flags) {
    return add(null, size, flags);
  }

  /**
   * Returns a channel to register with a selector, for reading, and never to read. It is ready
   * while a message, a notification or a failure waits, and when a refused {@link #trySend} is
   * worth another try.
   */
  public SelectableChannel selectable() throws IOException {
    poller.lock();
    try {
      return waiting.channel();
    } finally {
      poller.unlock();
    }
  }

  /**
   * Frees the port and the mappings. Messages that were sent are still delivered. RDMA operations
   * need their memory, so it waits for those, for at most the node's timeout.
   *
   * @throws RdmaException once it is closed, if operations had to be given up
   */
  @Override
  public void close() {
    boolean wasOpen = unbind();
    boolean finished = !wasOpen || Backoff.await(() -> operations(false) == 0, node.timeoutNs());
    int givenUp = finished ? 0 : operations(true);
    mappings.close();
    onClose.accept(this);
    if (givenUp > 0) {
      throw Delays.ofClose(node, givenUp);
    }
  }

  /** Returns whether it was open. */
  boolean unbind() {
    poller.lock();
    try {
      return waiting.close();
    } finally {
      poller.unlock();
    }
  }

  private int operations(boolean cancel) {
    poller.lock();
    try {
      int count = 0;
      for (Remote remote : node.remotes()) {
        count += remote.session().operations(port);
        if (cancel) {
          remote.session().cancelOperations(port);
        }
      }
      return count;
    } finally {
      poller.unlock();
    }
  }

  private Mapping add(@Nullable MemorySegment memory, long size, MapFlag... flags) {
    poller.lock();
    try {
      waiting.check();
      return mappings.add(memory, size, flags);
    } finally {
      poller.unlock();
    }
  }

  private boolean send(
      ByteBuffer message, InetSocketAddress to, @Nullable Rdma rdma, long timeoutNs)
      throws InterruptedException {
    poller.lock();
    try {
      if (offer(message, to, rdma)) {
        return true;
      }
      long start = System.nanoTime();
      while (waiting.awaitOffer(timeoutNs - (System.nanoTime() - start))) {
        if (offer(message, to, rdma)) {
          return true;
        }
      }
      return false;
    } finally {
      poller.unlock();
    }
  }

  private boolean offer(ByteBuffer message, InetSocketAddress to, @Nullable Rdma rdma) {
    waiting.check();
    if (message.remaining() > MAX_MESSAGE) {
      throw new IllegalArgumentException(
          "A message has at most 1 MiB, not " + message.remaining() + " bytes");
    }
    Transfer transfer = null;
    boolean confirmWrites = false;
    if (rdma != null) {
      Device device = mappings.device();
      transfer = rdma.resolve(device, message.remaining());
      confirmWrites = !device.supports(Capability.RECEIVER_NOT_READY_RETRY);
      if (transfer.notifies && port.outcomes() >= MOST_NOTIFICATIONS) {
        throw new RdmaException(
            Reason.LIMIT_EXCEEDED,
            "65,536 notifications wait on this socket",
            "Take them with awaitNotification.");
      }
    }
    Remote remote = destination(to);
    boolean sent = remote.session().send(port, to.getPort(), message, transfer, confirmWrites);
    if (remote.wire() == null && remote.session().unfinished() == 1) {
      poller.wake();
    }
    return sent;
  }

  private Remote destination(InetSocketAddress to) {
    if (to.isUnresolved()) {
      throw new IllegalArgumentException("The host " + to.getHostString() + " is not known");
    }
    InetAddress peer = to.getAddress();
    Remote remote = node.find(peer);
    if (remote == null) {
      RdsNode.checkNames(peer);
      if (peer.getClass() != node.address().getClass()) {
        throw new IllegalArgumentException(
            "A node reaches only addresses of its own IP version, not " + peer.getHostAddress());
      } else if (!node.allows(peer)) {
        throw new RdmaException(
            Reason.PERMISSION_DENIED,
            peer.getHostAddress() + " is not among this node's allowed peers",
            "Add it to allowedPeers.");
      }
      remote = node.remote(peer);
    }
    if (remote == null) {
      throw new RdmaException(
          Reason.LIMIT_EXCEEDED,
          "This node has its "
              + node.maxPeers()
              + " peers already, each connected or owed messages",
          "Raise maxPeers.");
    }
    return remote;
  }

  private boolean tryRead(ByteBuffer into, Envelope envelope, boolean keep) {
    poller.lock();
    try {
      return waiting.test(waiting.forMessage) && read(into, envelope, keep);
    } finally {
      poller.unlock();
    }
  }

  private boolean read(ByteBuffer into, Envelope envelope, boolean keep) {
    int room = into.remaining();
    envelope.fill(port.read(into, keep), room);
    waiting.showLevel();
    return true;
  }
}
