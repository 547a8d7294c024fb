package dev.verbena.transport;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.google.errorprone.annotations.CheckReturnValue;
import dev.verbena.core.Access;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.runtime.Backoff;
import dev.verbena.runtime.Signal;
import dev.verbena.transport.errors.Errors;
import dev.verbena.transport.messenger.FrameChannel;
import dev.verbena.transport.messenger.Frames;
import dev.verbena.transport.messenger.Inbox;
import dev.verbena.transport.messenger.Outbox;
import dev.verbena.transport.poll.Deadline;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The managed mode: whole messages of any size up to a limit, in order, with flow control and no
 * buffers to look after. Small ones are sent, and large ones are fetched by RDMA read. A receiver
 * that falls behind holds the sender back, and neither uses more memory for it.
 *
 * <p>Give both ends a messenger before they connect or accept, and then use the peer only for its
 * addresses, its statistics and its end.
 */
public final class Messenger implements AutoCloseable {
  /** Takes the messages, where a callback would run. */
  @FunctionalInterface
  public interface Receiver {
    /** Takes a message, whose memory is used again when this returns. */
    void received(Messenger from, MemorySegment message);
  }

  /** Writes a message in the memory that it is sent from. */
  @FunctionalInterface
  public interface Writer {
    /**
     * Fills all of a message, which starts with earlier messages' bytes in it. It must not block,
     * keep the memory or use the messenger. If it throws, nothing is sent.
     */
    void write(MemorySegment message);
  }

  private interface DirectSuccess extends OnSuccess<Data>, Callbacks.Direct {}

  private static final int LARGEST_LIMIT = 1 << 30;

  private final Peer peer;
  private final int ownLimit;
  private final @Nullable Receiver receiver;
  private final BufferPool pool;
  private final FrameChannel channel = new PeerChannel();
  private final Outbox outbox;
  private final Inbox inbox;
  private final Signal changed = new Signal();
  private final AtomicLong changes = new AtomicLong();
  private final AtomicBoolean toldOfEnd = new AtomicBoolean();

  /** Held while a message is copied out, which may take long, and to drop or free messages. */
  private final Object taking = new Object();

  private final AtomicBoolean refused = new AtomicBoolean();
  private final AtomicBoolean deliveryQueued = new AtomicBoolean();
  private final Runnable deliver = this::deliver;
  private volatile @Nullable Runnable onWritable;
  private volatile int limit;
  private volatile boolean established;
  private volatile boolean closing;
  private volatile boolean ended;
  private boolean waitsForFetches;

  private Messenger(Peer peer, int limit, @Nullable Receiver receiver) {
    ConnectionOptions depths = peer.contexts.options.connection;
    if (limit < 1 || limit > LARGEST_LIMIT) {
      throw new IllegalArgumentException("The limit must be 1 byte to 1 GiB, not " + limit);
    } else if (depths.sendDepth() < Frames.SENDS || depths.receiveDepth() < Frames.RECEIVES) {
      throw new IllegalArgumentException(
          "A messenger needs a sendDepth of %d and a receiveDepth of %d"
              .formatted(Frames.SENDS, Frames.RECEIVES));
    }
    this.peer = peer;
    this.ownLimit = limit;
    this.limit = limit;
    this.receiver = receiver;
    int count = Frames.WINDOW + 1 + Frames.RECEIVES;
    pool = new BufferPool(peer.contexts, count, Frames.HEADER + Frames.MAX_SMALL);
    Buffer[] frames = Stream.generate(this::newFrame).limit(Frames.WINDOW).toArray(Buffer[]::new);
    outbox = new Outbox(channel, frames);
    inbox = new Inbox(channel, limit, newFrame());
  }

  /** Manages a peer whose messages the program takes with {@link #receive}. */
  public static Messenger over(Peer peer, int limit) {
    return new Messenger(peer, limit, null).start();
  }

  /** Manages a peer whose messages go to a callback. */
  public static Messenger over(Peer peer, int limit, Receiver receiver) {
    return new Messenger(peer, limit, Objects.requireNonNull(receiver)).start();
  }

  /** Returns the peer that it manages. */
  public Peer peer() {
    return peer;
  }

  /** Returns the most bytes in a message: once connected, the lower of the two ends' limits. */
  public int limit() {
    return limit;
  }

  /**
   * Copies a message and starts to send it. Returns false, having done nothing, if there is no room
   * or no connection yet; the {@linkplain #onWritable writable signal} then follows.
   *
   * @throws RdmaException if the connection is closing or has ended
   */
  @CheckReturnValue
  public boolean offer(MemorySegment message) {
    return offer(message, message.byteSize(), null);
  }

  /**
   * As {@link #offer(MemorySegment)}, with no copy: if there is room, the writer fills a message of
   * this length in place, on the calling thread.
   */
  @CheckReturnValue
  public boolean offer(int length, Writer writer) {
    return offer(MemorySegment.NULL, length, Objects.requireNonNull(writer));
  }

  private boolean offer(MemorySegment message, long length, @Nullable Writer writer) {
    synchronized (outbox) {
      if (closing || ended) {
        throw tellOfEnd();
      } else if (tryOffer(message, length, writer)) {
        return true;
      }
      // Room that was made just before this flag was set would go unannounced.
      refused.set(true);
      return tryOffer(message, length, writer);
    }
  }

  /** Sets the callback for when an offer that was refused is worth making again. */
  public void onWritable(Runnable callback) {
    onWritable = Objects.requireNonNull(callback);
  }

  /**
   * As {@link #offer(MemorySegment)}, but waits for room, for at most the transport's timeout. A
   * timeout or an interrupt sends nothing, and leaves the connection as it was.
   */
  public void send(MemorySegment message) throws InterruptedException {
    send(message, message.byteSize(), null);
  }

  /** As {@link #send(MemorySegment)}. */
  public void send(byte[] message) throws InterruptedException {
    send(MemorySegment.ofArray(message));
  }

  /**
   * As {@link #send(MemorySegment)}, for a message that is {@linkplain Writer written in place}.
   */
  public void send(int length, Writer writer) throws InterruptedException {
    send(MemorySegment.NULL, length, Objects.requireNonNull(writer));
  }

  private void send(MemorySegment message, long length, @Nullable Writer writer)
      throws InterruptedException {
    Deadline deadline = new Deadline(peer.contexts.timeout());
    for (long seen = changes.get(); !offer(message, length, writer); seen = changes.get()) {
      if (!awaitChange(seen, deadline)) {
        throw Errors.timedOut(
            "Waiting for " + peer.name() + " to take messages",
            peer.contexts.timeout(),
            "Check that it receives, or raise the timeout.");
      }
    }
  }

  /**
   * Waits for the next message. Returns nothing once the peer has closed and all were taken.
   *
   * @throws RdmaException if the connection failed; or if the time runs out, which does it no harm
   */
  public Optional<byte[]> receive(Duration timeout) throws InterruptedException {
    if (receiver != null) {
      throw new IllegalStateException("This messenger's messages go to its callback");
    }
    Deadline deadline = new Deadline(timeout);
    while (true) {
      long seen = changes.get();
      synchronized (taking) {
        if (closing) {
          // A server closes a peer that fails while it is being accepted.
          if (peer.failure().isPresent()) {
            throw tellOfEnd();
          }
          return Optional.empty();
        }
        boolean last = ended;
        MemorySegment message = inbox.peek();
        if (message != null) {
          byte[] bytes = message.toArray(JAVA_BYTE);
          inbox.consume();
          return Optional.of(bytes);
        } else if (last) {
          return noMore();
        }
      }
      if (!awaitChange(seen, deadline)) {
        throw Errors.timedOut(
            "Waiting for a message from " + peer.name(), timeout, "Wait again, or for longer.");
      }
    }
  }

  /**
   * Closes the peer, once it has what was sent. Messages not yet taken here are dropped.
   *
   * @throws RdmaException if accepted messages were not delivered, and no call has yet thrown that
   *     the connection ended
   */
  @Override
  public void close() {
    try {
      peer.close();
    } finally {
      // A peer that had ended already kept the memory for receive.
      if (ended) {
        closing = true;
        free();
      }
    }
  }

  /** Returns, once, the failure for the messages that have not been delivered. */
  Optional<RdmaException> takeLoss() {
    long count = outbox.undelivered();
    if (count == 0 || toldOfEnd.getAndSet(true)) {
      return Optional.empty();
    }
    RdmaException why =
        ended
            ? peer.link.whyEnded()
            : Errors.timedOut(
                "Waiting for them",
                peer.contexts.timeout(),
                "Check that the peer receives, or raise the timeout.");
    return Optional.of(Errors.undelivered(peer.name(), count, why));
  }

  void awaitDelivery(Deadline deadline) {
    Backoff.await(() -> ended || outbox.undelivered() == 0, deadline.leftNs());
  }

  private static OnSuccess<Data> direct(OnSuccess<Data> callback) {
    return (DirectSuccess) callback::succeeded;
  }

  byte[] greeting() {
    return Frames.greeting(ownLimit);
  }

  void greeted(byte[] greeting) {
    int theirs = Frames.limit(greeting);
    if (theirs < 1) {
      throw Errors.brokeProtocol(peer.name(), "does not speak the managed mode");
    }
    limit = Math.min(ownLimit, theirs);
  }

  void established() {
    established = true;
    inbox.open();
    ready();
    madeRoom();
  }

  /** Begins to close, and returns whether the peer must first fetch what it was lent. */
  boolean closesLater() {
    synchronized (outbox) {
      closing = true;
    }
    waitsForFetches = !ended && outbox.isLending();
    ready();
    return waitsForFetches;
  }

  private RdmaException tellOfEnd() {
    if (ended) {
      toldOfEnd.set(true);
    }
    return Errors.here(peer.link.whyEnded());
  }

  private void raise() {
    changes.incrementAndGet();
    changed.signalAll();
  }

  private boolean awaitChange(long seen, Deadline deadline) throws InterruptedException {
    return peer.contexts.poller.shared.await(
        changed, () -> changes.get() != seen, deadline.leftNs());
  }

  private Messenger start() {
    try {
      peer.setup.manage(this);
    } catch (IllegalStateException e) {
      pool.close();
      throw e;
    }
    peer.onDisconnect(_ -> ended());
    for (int i = 0; i < Frames.RECEIVES; i++) {
      channel.receive(newFrame());
    }
    return this;
  }

  private Buffer newFrame() {
    return Objects.requireNonNull(pool.poll());
  }

  private boolean tryOffer(MemorySegment message, long length, @Nullable Writer writer) {
    boolean open = established;
    if (length < 0) {
      throw new IllegalArgumentException("A message cannot have the length " + length);
    } else if (length > limit) {
      throw new IllegalArgumentException(
          "A message of %d bytes is over this connection's limit of %d; raise it at both ends"
              .formatted(length, limit));
    }
    return open && outbox.offer(message, (int) length, writer, limit);
  }

  private void arrived(Buffer frame) {
    int type = Frames.type(frame);
    String fault;
    if (type == Frames.CREDIT) {
      fault = outbox.credit(Frames.number(frame)) ? null : "gave credit for messages never sent";
      channel.receive(frame);
      madeRoom();
    } else if (type == Frames.SMALL || type == Frames.LARGE) {
      fault = inbox.add(frame);
      ready();
    } else {
      fault = "sent something that is no frame";
    }
    if (fault != null) {
      peer.link.abort(Errors.brokeProtocol(peer.name(), fault));
    }
  }

  private void frameSent() {
    outbox.frameSent();
    madeRoom();
  }

  private void madeRoom() {
    if (waitsForFetches && !outbox.isLending()) {
      waitsForFetches = false;
      peer.link.beginClose();
    }
    if (refused.get() && refused.getAndSet(false)) {
      raise();
      Runnable callback = onWritable;
      if (callback != null && !closing) {
        peer.link.callbacks.execute(callback);
      }
    }
  }

  private void ready() {
    if (receiver == null || closing) {
      raise();
    }
    if ((receiver != null || closing) && established && !ended && !deliveryQueued.getAndSet(true)) {
      peer.link.callbacks.execute(deliver);
    }
  }

  private void deliver() {
    deliveryQueued.set(false);
    if (receiver == null) {
      // It is closing, and a last receive may still be copying.
      synchronized (taking) {
        deliverAll();
      }
    } else {
      deliverAll();
    }
  }

  private void deliverAll() {
    for (MemorySegment message; (message = inbox.peek()) != null; inbox.consume()) {
      try {
        // One that is closing drops them, so that two that close at once do not wait for each
        // other.
        if (receiver != null && !closing) {
          receiver.received(this, message);
        }
      } catch (Throwable thrown) {
        peer.link.callbacks.report(thrown);
      }
    }
  }

  private Optional<byte[]> noMore() {
    boolean cutShort = !inbox.isEmpty();
    free();
    if (cutShort || peer.failure().isPresent()) {
      throw tellOfEnd();
    }
    return Optional.empty();
  }

  private void ended() {
    synchronized (outbox) {
      ended = true;
      outbox.free();
    }
    raise();
    if (receiver != null || closing || inbox.isEmpty()) {
      free();
    }
  }

  private void free() {
    synchronized (taking) {
      inbox.free();
      pool.close();
    }
  }

  private final class PeerChannel implements FrameChannel {
    private final OnSuccess<Data> onFrame = direct((_, in) -> arrived(in.piece(0)));
    private final OnSuccess<Data> onSent = direct((_, _) -> frameSent());
    private final OnSuccess<Data> onCreditSent = direct((_, _) -> inbox.creditSent());
    private final OnSuccess<Data> onFetched =
        direct(
            (_, _) -> {
              inbox.fetched();
              ready();
            });

    @Override
    public void receive(Buffer frame) {
      attempt(Op.RECEIVE, frame, null, onFrame);
    }

    @Override
    public void send(Buffer frame) {
      if (!peer.send(frame, onSent, OnError.ignore())) {
        abort(
            new RdmaException(
                RdmaException.Reason.LIMIT_EXCEEDED,
                "The send queue of a messenger's peer is full",
                "Post nothing else on a peer that has a messenger."));
      }
    }

    @Override
    public void sendCredit(Buffer frame) {
      attempt(Op.SEND, frame, null, onCreditSent);
    }

    @Override
    public void fetch(Buffer into, RemoteBuffer from) {
      attempt(Op.READ, into, from, onFetched);
    }

    @Override
    public Buffer allocate(long size, Access... access) {
      return Memory.allocate(peer.contexts, size, access).whole();
    }

    @Override
    public RemoteBuffer locate(Buffer buffer) {
      return peer.locate(buffer);
    }

    @Override
    public void abort(RdmaException cause) {
      peer.link.abort(cause);
    }

    private void attempt(int kind, Buffer data, @Nullable RemoteBuffer from, OnSuccess<Data> then) {
      try {
        peer.post(kind, data, from, then, OnError.ignore());
      } catch (RdmaException _) {
        // The connection has ended, and what has arrived can still be taken.
      }
    }
  }
}
