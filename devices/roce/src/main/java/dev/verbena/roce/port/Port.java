package dev.verbena.roce.port;

import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Errno;
import dev.verbena.linux.UdpSocket;
import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import dev.verbena.runtime.Backoff;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One UDP socket at one local address, shared by every queue pair there, of any device in this
 * process. Any thread may poll it; one at a time reads, and serves all of the queue pairs.
 */
public final class Port {
  /** What is asked for. Linux gives no more than net.core.rmem_max allows. */
  public static final int SOCKET_BUFFER_BYTES = 4 << 20;

  private final int socket;
  private final InetAddress host;
  private final UdpAddress address;
  private final Settings settings;
  private final int bufferBytes;
  private final PacketReader reader = new PacketReader();
  private final PacketWriter writer;
  private final Management management = new Management(this);
  private final QueuePairNumbers queuePairs = new QueuePairNumbers(management);
  private final Map<Class<?>, Object> attachments = new HashMap<>();
  private final PacketReader.Handler dispatch = this::dispatch;
  private final BiConsumer<UdpAddress, ByteBuffer> bounce = this::bounce;
  private final AtomicReference<@Nullable Thread> readingThread = new AtomicReference<>();
  private volatile boolean mayHaveErrors;

  // The reader's own.
  private @Nullable Endpoint inBurst;
  private boolean closed;

  /** Takes a bound socket. */
  Port(int socket, InetSocketAddress bound, Settings settings) {
    this.socket = socket;
    this.settings = settings;
    host = bound.getAddress();
    address = new UdpAddress(host, bound.getPort());
    bufferBytes = UdpSocket.receiveBufferBytes(socket);
    int scope = host instanceof Inet6Address six ? six.getScopeId() : 0;
    writer = new PacketWriter(socket, address, scope, this::suspectErrors);
    UdpSocket.keepErrors(socket, address.isIpv6());
    UdpSocket.keepTrafficClass(socket, address.isIpv6());
  }

  /** Returns the descriptor, for setting options. */
  public int socket() {
    return socket;
  }

  public InetAddress host() {
    return host;
  }

  /** Returns the address and the UDP port. Do not change it. */
  public UdpAddress address() {
    return address;
  }

  /** Returns the size of the socket's receive buffer. */
  public int bufferBytes() {
    return bufferBytes;
  }

  public Management management() {
    return management;
  }

  public Sender newSender() {
    return new Sender(writer, settings.loss());
  }

  /** Starts to hand packets to a queue pair, and returns its number. */
  public int add(Endpoint endpoint) {
    return queuePairs.add(endpoint);
  }

  /** Gives the one queue pair of an {@linkplain Ports#exclusive exclusive} port its number. */
  public int add(int number, Endpoint endpoint) {
    return queuePairs.put(number, endpoint);
  }

  /** Returns what holds the packet that {@link Endpoint#receive} is being handed. */
  public PacketReader reader() {
    return reader;
  }

  /** Frees a number. A burst that is under way can still reach its queue pair. */
  public void remove(int queuePair) {
    queuePairs.remove(queuePair);
  }

  /** Returns this port's one object of a class, such as its table of listeners. */
  public synchronized <T> T attachment(Class<T> type, Function<Port, T> factory) {
    return type.cast(attachments.computeIfAbsent(type, _ -> factory.apply(this)));
  }

  /**
   * Returns the UDP port at which a sender takes answers. A RoCE source port is only a flow label,
   * but a process on this host cannot share our port, and so is answered at its own.
   */
  public int replyPort(UdpAddress from) {
    return from.isLoopback() || from.isSameHost(address) ? from.port() : settings.udpPort();
  }

  /**
   * Hands some waiting packets to their queue pairs, unless another thread is doing so. The caller
   * must hold no queue pair's lock. Returns whether it read any.
   */
  public boolean poll() {
    if (readingThread.get() != null || !readingThread.compareAndSet(null, Thread.currentThread())) {
      return false;
    }
    try {
      return !closed && read();
    } finally {
      readingThread.setRelease(null);
    }
  }

  long dropped() {
    return reader.dropped();
  }

  void suspectErrors() {
    mayHaveErrors = true;
  }

  void close() {
    writer.close();
    // A completion queue's callback runs on the reader, and may close its device.
    boolean reading = readingThread.get() == Thread.currentThread();
    for (int round = 0; !reading && !readingThread.compareAndSet(null, Thread.currentThread()); ) {
      round = Backoff.pause(round);
    }
    closed = true;
    Descriptors.close(socket);
    if (!reading) {
      readingThread.set(null);
    }
  }

  private boolean read() {
    int result;
    try {
      result = reader.read(socket, address, dispatch);
    } finally {
      endBurst();
    }
    if (result < 0 && result != -Errno.EAGAIN) {
      suspectErrors();
    } else if (result < 0 && mayHaveErrors) {
      // Only now, so that a peer's last packets are read before the ICMP error that says it has
      // gone.
      mayHaveErrors = false;
      if (reader.readBounces(socket, bounce)) {
        suspectErrors();
      }
    }
    return result > 0;
  }

  private boolean dispatch(Packet packet, UdpAddress from) {
    Endpoint endpoint = queuePairs.find(packet.queuePair());
    if (endpoint == null) {
      return false;
    }
    if (endpoint != inBurst) {
      endBurst();
      endpoint.beginBurst();
      inBurst = endpoint;
    }
    return endpoint.receive(packet, from);
  }

  private void endBurst() {
    Endpoint endpoint = inBurst;
    if (endpoint != null) {
      inBurst = null;
      endpoint.endBurst();
    }
  }

  private void bounce(UdpAddress to, ByteBuffer quoted) {
    if ((quoted.getInt(4) & Packet.MASK_24) == Mad.QUEUE_PAIR) {
      management.bounced(to, quoted);
    } else {
      queuePairs.all().forEach(endpoint -> endpoint.bounced(to, quoted));
    }
  }
}
