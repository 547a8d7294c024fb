package dev.verbena.roce.cm;

import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.UdpAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.function.ToIntBiFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The connection manager of one port: it finds the exchange that a message belongs to. Any thread
 * may call it, and may hold a connection's lock except to hand it a message.
 */
public final class ConnectionManager {
  /** Takes a new request, outside the manager's lock, and must accept or reject it in the end. */
  public interface Service extends BiConsumer<Exchange, Request> {}

  /** The top of a GUID: locally administered, then "vb". */
  private static final long OWN_KIND = 0x02_76_62;

  private static final int GUID_RANDOM_BITS = 40;

  /** How many ended exchanges are kept, so that a late copy of a request is not taken as new. */
  private static final int MOST_RETIRED = 4096;

  /** An id or a queue pair number, and whose it is. */
  private record PeerNumber(long hostHigh, long hostLow, long guid, int number) {
    PeerNumber(UdpAddress host, long guid, int number) {
      this(host.high(), host.low(), guid, number);
    }
  }

  final long guid;

  private final UdpAddress local;
  private final ToIntBiFunction<Mad, UdpAddress> wire;
  private final RandomGenerator random;
  private final Map<Integer, Exchange> byId = new HashMap<>();
  private final Map<PeerNumber, Exchange> byPeerId = new HashMap<>();
  private final Map<PeerNumber, Exchange> byPeerQueuePair = new HashMap<>();
  private final Queue<Exchange> retired = new ArrayDeque<>();
  private final List<Runnable> afterwards = new ArrayList<>();

  /** Takes a way to send a message, which returns 0 or an error number. */
  public ConnectionManager(
      UdpAddress local, ToIntBiFunction<Mad, UdpAddress> wire, RandomGenerator random) {
    this.local = local;
    this.wire = wire;
    this.random = random;
    guid = OWN_KIND << GUID_RANDOM_BITS | random.nextLong(1L << GUID_RANDOM_BITS);
  }

  /** Returns the kinds of message that it handles. */
  public static IntStream attributes() {
    return IntStream.rangeClosed(Messages.REQUEST, Messages.DISCONNECTED);
  }

  /** Returns the service id that a message asks for, or null if it is no request. */
  public static @Nullable Long serviceOf(Mad mad) {
    return mad.attribute() == Messages.REQUEST ? Messages.readRequest(mad).serviceId() : null;
  }

  /** Sends a request. */
  public synchronized Exchange connect(
      UdpAddress peer, Request request, ExchangeListener listener) {
    Exchange exchange = open(newTransaction(), peer);
    exchange.request(request, local, listener);
    return exchange;
  }

  /**
   * Takes a message, and returns false if it belongs to nothing here.
   *
   * @param service who serves it, if it is a request
   */
  public boolean receive(Mad mad, UdpAddress from, @Nullable Service service) {
    boolean wanted;
    List<Runnable> events;
    synchronized (this) {
      if (!mad.crcIsExact() && isFromOwnKind(mad, from)) {
        return false;
      }
      wanted = mad.attribute() == Messages.REQUEST ? request(mad, from, service) : route(mad, from);
      events = takeEvents();
    }
    events.forEach(Runnable::run);
    return wanted;
  }

  /** Takes a message of its own that found no socket. */
  public void bounced(Mad mad, UdpAddress to) {
    List<Runnable> events;
    synchronized (this) {
      Exchange exchange = byId.get(Messages.senderId(mad));
      if (exchange != null && exchange.peer.isSame(to)) {
        exchange.onBounce();
      } else if (exchange != null && to.port() == Exchange.DISCARD_PORT) {
        // A host answers about one probe a second, so that counts for all of its connections.
        for (Exchange each : byId.values()) {
          each.hostAnswers += each.peer.isSameHost(to) ? 1 : 0;
        }
      }
      events = takeEvents();
    }
    events.forEach(Runnable::run);
  }

  static boolean isOwnKind(long guid) {
    return guid >>> GUID_RANDOM_BITS == OWN_KIND;
  }

  int send(Mad mad, UdpAddress to) {
    return wire.applyAsInt(mad, to);
  }

  long newTransaction() {
    return random.nextLong();
  }

  /** Runs a task once the message in hand is dealt with and the lock is free. */
  void afterwards(Runnable task) {
    afterwards.add(task);
  }

  /**
   * Notes which queue pair an exchange leads to. If another still does, that one is stale: it is
   * ended, and the new one must be rejected (IBTA volume 1, 12.4.1).
   */
  boolean claimQueuePair(Exchange exchange) {
    Exchange stale = byPeerQueuePair.putIfAbsent(queuePairOf(exchange), exchange);
    if (stale != null) {
      stale.onStale();
    }
    return stale == null;
  }

  void retire(Exchange exchange) {
    byPeerQueuePair.remove(queuePairOf(exchange), exchange);
    retired.add(exchange);
    if (retired.size() > MOST_RETIRED) {
      Exchange oldest = retired.remove();
      byId.remove(oldest.id);
      byPeerId.remove(new PeerNumber(oldest.peer, oldest.peerGuid, oldest.peerId), oldest);
    }
  }

  private static PeerNumber queuePairOf(Exchange exchange) {
    return new PeerNumber(exchange.peer, exchange.peerGuid, exchange.peerQueuePair);
  }

  private List<Runnable> takeEvents() {
    List<Runnable> events = List.copyOf(afterwards);
    afterwards.clear();
    return events;
  }

  private Exchange open(long transaction, UdpAddress peer) {
    int id;
    do {
      id = random.nextInt();
    } while (id == 0 || byId.containsKey(id));
    Exchange exchange = new Exchange(this, id, transaction, peer);
    byId.put(id, exchange);
    return exchange;
  }

  private boolean request(Mad mad, UdpAddress from, @Nullable Service service) {
    PeerNumber theirs = new PeerNumber(from, Messages.guid(mad), Messages.senderId(mad));
    Exchange known = byPeerId.get(theirs);
    Request request = Messages.readRequest(mad);
    if (known != null) {
      known.onRepeatedRequest();
    } else if (service == null) {
      dismiss(mad, from, Messages.ABOUT_REQUEST, Rejection.UNKNOWN_SERVICE);
    } else if (!Messages.asksForReliableConnection(mad)) {
      dismiss(mad, from, Messages.ABOUT_REQUEST, Rejection.WRONG_TRANSPORT);
    } else if (!Messages.isValidMtu(request.mtu())) {
      dismiss(mad, from, Messages.ABOUT_REQUEST, Rejection.WRONG_MTU);
    } else {
      Exchange exchange = open(mad.transaction(), from);
      exchange.peerId = theirs.number;
      exchange.peerGuid = theirs.guid;
      exchange.peerOffersSelectiveAcks = Messages.offersSelectiveAcks(mad);
      exchange.peerQueuePair = request.offer().queuePair();
      byPeerId.put(theirs, exchange);
      if (claimQueuePair(exchange)) {
        afterwards(() -> service.accept(exchange, request));
      } else {
        exchange.reject(Rejection.because(Rejection.STALE));
      }
    }
    return true;
  }

  private boolean route(Mad mad, UdpAddress from) {
    Exchange exchange = find(mad, from);
    Exchange prober = byId.get(Messages.receiverId(mad));
    if (mad.attribute() == Messages.DISCONNECTED
        && Messages.senderId(mad) == 0
        && prober != null
        && prober.peer.isSameHost(from)) {
      prober.processAnswers.incrementAndGet();
      return true;
    } else if (mad.attribute() == Messages.DISCONNECT) {
      // Its sender is answered even if all is forgotten here, or it would go on asking.
      send(answerTo(mad, Messages.DISCONNECTED, Messages.receiverId(mad)), from);
      return exchange != null && exchange.onDisconnect(mad);
    } else if (exchange == null) {
      if (mad.attribute() == Messages.REPLY) {
        dismiss(mad, from, Messages.ABOUT_REPLY, Rejection.UNKNOWN_ID);
      }
      return false;
    }
    switch (mad.attribute()) {
      case Messages.RECEIPT -> exchange.onReceipt(mad, from);
      case Messages.REPLY -> exchange.onReply(mad, from);
      case Messages.READY -> exchange.onReady();
      case Messages.REJECT -> exchange.onReject(mad);
      case Messages.DISCONNECTED -> exchange.onDisconnected();
      default -> {
        return false;
      }
    }
    return true;
  }

  private @Nullable Exchange find(Mad mad, UdpAddress from) {
    int senderId = Messages.senderId(mad);
    if (mad.attribute() == Messages.REJECT && Messages.receiverId(mad) == 0) {
      return byPeerId.get(new PeerNumber(from, Messages.guidOfRejecter(mad), senderId));
    }
    Exchange exchange = byId.get(Messages.receiverId(mad));
    return exchange != null && exchange.peer.isSameHost(from) && exchange.isPeer(senderId)
        ? exchange
        : null;
  }

  private boolean isFromOwnKind(Mad mad, UdpAddress from) {
    if (mad.attribute() == Messages.REQUEST || mad.attribute() == Messages.REPLY) {
      return isOwnKind(Messages.guid(mad));
    }
    Exchange exchange = find(mad, from);
    return exchange != null && isOwnKind(exchange.peerGuid);
  }

  /** Rejects a message without keeping anything of it. */
  private void dismiss(Mad mad, UdpAddress from, int about, int reason) {
    Mad answer =
        answerTo(
            mad, Messages.REJECT, about == Messages.ABOUT_REPLY ? Messages.receiverId(mad) : 0);
    send(Messages.writeRejection(answer, about, Rejection.because(reason), guid), from);
  }

  private static Mad answerTo(Mad mad, int attribute, int ownId) {
    return Messages.of(attribute, mad.transaction(), ownId, Messages.senderId(mad));
  }
}
