package dev.verbena.sdp.stream;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.Devices;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.runtime.Quietly;
import dev.verbena.sdp.protocol.Hello;
import dev.verbena.sdp.protocol.Layout;
import dev.verbena.sdp.protocol.Violation;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Completes connections in the background and queues them for {@code accept}, as a kernel does.
 * Clients beyond the backlog wait their turn. A TCP listener can feed the same queue.
 */
public final class Acceptor extends Pollable {
  /** Starts the private data of a rejection, before its reason. */
  static final String REJECTION = "SDP: ";

  private static final System.Logger LOG = System.getLogger("dev.verbena.sdp");
  private static final int WAITING_REQUESTS = 1024;
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(100);

  /** A connection that waits to be accepted. */
  public sealed interface Arrival {
    /** Closes it. */
    void discard();
  }

  /** One over SDP. */
  public record OverSdp(SdpStream stream) implements Arrival {
    @Override
    public void discard() {
      stream.close(0);
    }
  }

  /** One over TCP. */
  public record OverTcp(Socket socket) implements Arrival {
    @Override
    public void discard() {
      Quietly.close(socket);
    }
  }

  private final Supplier<Layout> layouts;
  private final Semaphore places;
  private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private volatile boolean closed;
  private volatile @Nullable Thread tcpThread;
  private volatile InetSocketAddress address = new InetSocketAddress(0);

  /** Makes one that listens nowhere yet. As on Linux, one more than the backlog may wait. */
  Acceptor(int backlog, Supplier<Layout> layouts) {
    this.layouts = layouts;
    places = new Semaphore(Math.min(backlog, WAITING_REQUESTS) + 1);
  }

  /** Returns where it listens. */
  public InetSocketAddress address() {
    return address;
  }

  /** Listens on each device that fits. */
  void listen(Devices devices, InetSocketAddress address, boolean besideTcp) {
    Map<Device, Listener> opened = devices.listen(address, device -> options(device, besideTcp));
    listeners.addAll(opened.values());
    opened.forEach((device, listener) -> start(() -> serve(device, listener)));
    this.address =
        new InetSocketAddress(
            address.getAddress(), opened.values().iterator().next().address().getPort());
  }

  /** Takes the connections of a blocking TCP listener too. The caller closes it. */
  void include(ServerSocket tcp, InetSocketAddress at) {
    address = at;
    tcpThread = start(() -> serve(tcp));
  }

  /** Waits for the next connection, with the exceptions of a {@link ServerSocket}. */
  public Arrival accept(long timeoutNs) throws IOException {
    long start = System.nanoTime();
    while (!closed) {
      Arrival arrival = take();
      if (arrival != null) {
        return arrival;
      } else if (!sleep(OP_ACCEPT, start, timeoutNs)) {
        throw new SocketTimeoutException("Accept timed out");
      }
    }
    throw new SocketException("Socket closed");
  }

  /** Returns the next connection, or null. */
  public @Nullable Arrival take() {
    Arrival arrival = arrivals.poll();
    if (arrival != null) {
      places.release();
    }
    return arrival;
  }

  /** Returns whether it was closed, or all of its devices were. */
  public boolean isClosed() {
    return closed;
  }

  @Override
  public int poll(int events) {
    return closed || !arrivals.isEmpty() ? events & OP_ACCEPT : 0;
  }

  /** Stops listening, and resets the connections that were not accepted. */
  public void close() {
    closed = true;
    listeners.forEach(Listener::close);
    threads.forEach(Thread::interrupt);
    discardArrivals();
    signal();
    awaitTcpThread();
  }

  private static ListenOptions options(Device device, boolean besideTcp) {
    if (besideTcp) {
      Carrier.checkFitsBesideTcp(device);
    }
    ListenOptions options = ListenOptions.defaults().backlog(WAITING_REQUESTS);
    return Carrier.hasServiceIds(device) ? options.servicePrefix(Hello.SERVICE_PREFIX) : options;
  }

  private Thread start(Runnable task) {
    Thread thread = Thread.ofVirtual().name("verbena-sdp-accept").start(task);
    threads.add(thread);
    return thread;
  }

  /** The TCP port goes on listening, even once closed, until the thread has left its accept. */
  private void awaitTcpThread() {
    Thread thread = tcpThread;
    boolean interrupted = Thread.interrupted();
    try {
      if (thread != null) {
        thread.join(Carrier.TIMEOUT);
      }
    } catch (InterruptedException _) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void serve(Device device, Listener listener) {
    try {
      while (!closed) {
        ConnectionRequest request = listener.await(Duration.ofDays(1)).orElse(null);
        if (request != null) {
          awaitPlace(request);
          Thread.startVirtualThread(() -> shakeHands(device, request));
        }
      }
    } catch (RdmaException | InterruptedException _) {
      // The listener or its device was closed. An accept must not wait for what cannot come.
      if (listeners.remove(listener) && listeners.isEmpty()) {
        close();
      }
      listener.close();
    }
  }

  private void awaitPlace(ConnectionRequest request) throws InterruptedException {
    try {
      places.acquire();
    } catch (InterruptedException e) {
      reject(request, "it is closing");
      throw e;
    }
  }

  private void serve(ServerSocket tcp) {
    try {
      while (!closed && !tcp.isClosed()) {
        try {
          Arrival arrival = new OverTcp(tcp.accept());
          try {
            places.acquire();
          } finally {
            add(arrival);
          }
        } catch (IOException e) {
          LOG.log(tcp.isClosed() ? Level.DEBUG : Level.WARNING, "Could not accept over TCP", e);
          Thread.sleep(PAUSE_AFTER_FAILURE);
        }
      }
    } catch (InterruptedException _) {
      // It is closing.
    }
  }

  private void shakeHands(Device device, ConnectionRequest request) {
    Link link = null;
    try {
      Hello peer = Hello.fromRequest(request.privateData());
      Layout layout = layouts.get();
      ConnectionOptions options = ConnectionOptions.defaults().timeout(Carrier.TIMEOUT);
      link = new Link(device, layout, options.privateData(layout.hello().toAnswer()));
      link.connection.accept(request);
      Session session = new Session(link, peer);
      InetSocketAddress remote = request.remoteAddress();
      if (Carrier.hasServiceIds(device)) {
        remote =
            new InetSocketAddress(remote.getAddress(), Hello.sourcePort(request.privateData()));
      } else {
        session.sender.keepSilent();
      }
      add(new OverSdp(new SdpStream(session, request.localAddress(), remote)));
    } catch (Violation | RuntimeException | InterruptedException e) {
      places.release();
      LOG.log(
          link == null ? Level.WARNING : Level.DEBUG,
          "Turned away the client at "
              + Carrier.text(request.remoteAddress())
              + ": "
              + e.getMessage());
      reject(request, e instanceof Violation ? "it takes only SDP" : "it is short of resources");
      if (link != null) {
        link.close();
      }
    }
  }

  private static void reject(ConnectionRequest request, String reason) {
    try {
      request.reject((REJECTION + reason).getBytes(UTF_8));
    } catch (RdmaException | IllegalStateException _) {
      // It has had its answer, or its device is closed.
    }
  }

  private void add(Arrival arrival) {
    arrivals.add(arrival);
    if (closed) {
      discardArrivals();
    }
    signal();
  }

  private void discardArrivals() {
    for (Arrival arrival; (arrival = take()) != null; ) {
      arrival.discard();
    }
  }
}
