package dev.verbena.roce.cm;

import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.UdpAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection's state in the connection manager (IBTA volume 1, 12.9), guarded by the manager's
 * lock. A request or a reply is repeated until its connection gives up.
 */
public final class Exchange {
  private static final long FIRST_PAUSE_MS = 100;
  private static final long LONGEST_PAUSE_MS = 2000;
  private static final int DISCONNECT_TRIES = 8;
  static final int DISCARD_PORT = 9;

  private enum State {
    REQUESTING,
    REQUESTED,
    REPLYING,
    ESTABLISHED,
    DISCONNECTING,
    CLOSED
  }

  final int id;
  UdpAddress peer;
  int peerId;
  long peerGuid;
  boolean peerOffersSelectiveAcks;
  int peerQueuePair;
  volatile int hostAnswers;
  final AtomicInteger processAnswers = new AtomicInteger();

  private final ConnectionManager manager;
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
  private long transaction;
  private State state = State.REQUESTED;
  private int queuePair;
  private int sendError;
  private @Nullable ExchangeListener listener;

  /** What is repeated, by the timer or when the peer repeats itself. */
  private @Nullable Mad latest;

  Exchange(ConnectionManager manager, int id, long transaction, UdpAddress peer) {
    this.manager = manager;
    this.id = id;
    this.transaction = transaction;
    this.peer = peer;
  }

  /** Returns whether the peer's GUID is of the kind that this library makes. */
  public boolean peerIsVerbena() {
    synchronized (manager) {
      return ConnectionManager.isOwnKind(peerGuid);
    }
  }

  /** Returns whether the peer keeps packets that come early, and reports them. */
  public boolean peerIsSelective() {
    synchronized (manager) {
      return peerOffersSelectiveAcks && peerIsVerbena();
    }
  }

  /** Returns 0, or the error number with which the latest request or reply did not leave. */
  public int sendError() {
    synchronized (manager) {
      return sendError;
    }
  }

  /**
   * Asks a silent verbena peer for two signs of life. Its host answers a packet for a closed port
   * with an ICMP error, and its process, if that runs, answers a request to end no connection.
   */
  public void probe() {
    synchronized (manager) {
      Mad mad = Messages.of(Messages.DISCONNECT, manager.newTransaction(), id, 0);
      UdpAddress closedPort = new UdpAddress();
      closedPort.set(peer.high(), peer.low(), DISCARD_PORT);
      manager.send(mad, peer);
      manager.send(mad, closedPort);
    }
  }

  /** Returns how often the peer's host has answered a {@link #probe}. */
  public int hostAnswers() {
    return hostAnswers;
  }

  /** Returns how often the peer's process has. */
  public int processAnswers() {
    return processAnswers.get();
  }

  /** Accepts a request. Returns false if its sender has given up. */
  public boolean accept(Offer offer, ExchangeListener listener) {
    synchronized (manager) {
      if (state != State.REQUESTED) {
        return false;
      }
      this.listener = listener;
      queuePair = offer.queuePair();
      persist(State.REPLYING, Messages.writeReply(message(Messages.REPLY), offer, manager.guid));
      return true;
    }
  }

  /** Rejects a request, unless its sender has given up. */
  public void reject(Rejection rejection) {
    synchronized (manager) {
      if (state == State.REQUESTED) {
        refuse(Messages.ABOUT_REQUEST, rejection);
      }
    }
  }

  /** Tells the sender of a request that it has come, and where the answer will come from. */
  public void sendReceipt() {
    synchronized (manager) {
      if (state == State.REQUESTED) {
        manager.send(Messages.writeReceipt(message(Messages.RECEIPT)), peer);
      }
    }
  }

  /** Takes a packet on the connection as proof that the reply has arrived. */
  public void confirm() {
    synchronized (manager) {
      if (state == State.REPLYING) {
        state = State.ESTABLISHED;
        latest = null;
      }
    }
  }

  /** Tells the peer that this end has ended. The result completes once nothing is left to send. */
  public CompletableFuture<?> close(byte[] privateData) {
    synchronized (manager) {
      if (state == State.ESTABLISHED) {
        transaction = manager.newTransaction();
        Mad mad = message(Messages.DISCONNECT);
        persist(State.DISCONNECTING, Messages.writeDisconnect(mad, peerQueuePair, privateData));
        manager.retire(this);
      } else if (isLive()) {
        refuse(Messages.ABOUT_NOTHING, Rejection.because(Rejection.GAVE_UP));
      }
      return closed;
    }
  }

  void request(Request request, UdpAddress from, ExchangeListener listener) {
    this.listener = listener;
    queuePair = request.offer().queuePair();
    Mad mad = Messages.writeRequest(message(Messages.REQUEST), request, manager.guid, from, peer);
    persist(State.REQUESTING, mad);
  }

  /** Returns whether a message with this id of its sender's can be the peer's. */
  boolean isPeer(int senderId) {
    return state == State.REQUESTING || peerId == 0 || senderId == peerId;
  }

  void onRepeatedRequest() {
    sendReceipt();
    if (latest != null && state != State.DISCONNECTING) {
      manager.send(latest, peer);
    }
  }

  void onReceipt(Mad mad, UdpAddress from) {
    if (state == State.REQUESTING) {
      peerId = Messages.senderId(mad);
      peer = from;
    }
  }

  void onReply(Mad mad, UdpAddress from) {
    if (state == State.REQUESTING) {
      Offer offer = Messages.readReply(mad);
      onReceipt(mad, from);
      peerGuid = Messages.guid(mad);
      peerOffersSelectiveAcks = Messages.offersSelectiveAcks(mad);
      peerQueuePair = offer.queuePair();
      if (!manager.claimQueuePair(this)) {
        Rejection stale = Rejection.because(Rejection.STALE);
        tell(it -> it.rejected(stale));
        refuse(Messages.ABOUT_REPLY, stale);
        return;
      }
      state = State.ESTABLISHED;
      latest = null;
      tell(it -> it.accepted(offer, from));
    }
    if (state == State.ESTABLISHED) {
      Mad ready = message(Messages.READY);
      manager.afterwards(() -> manager.send(ready, from));
    } else if (latest != null) {
      manager.send(latest, from);
    }
  }

  void onReady() {
    if (state == State.REPLYING) {
      confirm();
      tell(ExchangeListener::confirmed);
    }
  }

  void onReject(Mad mad) {
    tell(it -> it.rejected(Messages.readRejection(mad)));
    finish();
  }

  /** Returns false if the message is for another queue pair. */
  boolean onDisconnect(Mad mad) {
    if (Messages.queuePairToDisconnect(mad) != queuePair) {
      return false;
    }
    // Its sender must have had the reply, even if word of that was lost.
    onReady();
    tell(it -> it.disconnected(Messages.readDisconnect(mad)));
    finish();
    return true;
  }

  void onDisconnected() {
    if (state == State.DISCONNECTING) {
      finish();
    }
  }

  /** The peer's host says that nothing is at its UDP port. */
  void onBounce() {
    if (state == State.REQUESTING) {
      tell(it -> it.rejected(Rejection.because(Rejection.UNKNOWN_SERVICE)));
    } else {
      tell(it -> it.lost("its process has ended or closed its device"));
    }
    finish();
  }

  void onStale() {
    tell(it -> it.lost("it has started again, and used its queue pair for a new connection"));
    var _ = close(new byte[0]);
  }

  private boolean isLive() {
    return state.compareTo(State.ESTABLISHED) <= 0;
  }

  private Mad message(int attribute) {
    return Messages.of(attribute, transaction, id, peerId);
  }

  private void tell(Consumer<ExchangeListener> events) {
    ExchangeListener target = listener;
    if (target != null && isLive()) {
      manager.afterwards(() -> events.accept(target));
    }
  }

  private void refuse(int about, Rejection rejection) {
    finish();
    latest = Messages.writeRejection(message(Messages.REJECT), about, rejection, manager.guid);
    manager.send(latest, peer);
  }

  private void finish() {
    if (isLive()) {
      manager.retire(this);
    }
    state = State.CLOSED;
    listener = null;
    latest = null;
    closed.complete(null);
  }

  private void persist(State next, Mad mad) {
    state = next;
    latest = mad;
    attempt(mad, 0);
  }

  private void attempt(Mad mad, int tries) {
    if (listener != null) {
      long pauseMs = Math.min(FIRST_PAUSE_MS << Math.min(tries, 8), LONGEST_PAUSE_MS);
      listener.schedule(Duration.ofMillis(pauseMs), () -> repeat(mad, tries + 1));
    }
    sendError = manager.send(mad, peer);
  }

  private void repeat(Mad mad, int tries) {
    synchronized (manager) {
      if (latest != mad) {
        return;
      } else if (state == State.DISCONNECTING && tries == DISCONNECT_TRIES) {
        finish();
      } else {
        attempt(mad, tries);
      }
    }
  }
}
