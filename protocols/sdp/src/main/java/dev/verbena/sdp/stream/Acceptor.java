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
import dev.verbena.core.support.SocketFailures;
import dev.verbena.runtime.Log;
import dev.verbena.runtime.Workers;
import dev.verbena.sdp.protocol.Hello;
import dev.verbena.sdp.protocol.Layout;
import dev.verbena.sdp.protocol.Violation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Completes connections in the background and queues them for {@code accept}, as a kernel does.
 * Clients beyond the backlog wait their turn.
 */
public final class Acceptor extends Pollable {
  /** Starts the private data of a rejection, before its reason. */
  static final String REJECTION = "SDP: ";

  private static final int USUAL_BACKLOG = 50;
  private static final int WAITING_REQUESTS = 1024;

  private final Supplier<Layout> layouts;
  private final Semaphore places = new Semaphore(1);
  private final Queue<SdpStream> arrivals = new ConcurrentLinkedQueue<>();
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final Queue<Admission> waitingForPlaces = new ConcurrentLinkedQueue<>();
  private volatile boolean closed;
  private volatile InetSocketAddress address = new InetSocketAddress(0);

  /** Makes one that listens nowhere yet. As on Linux, one more than the backlog may wait. */
  Acceptor(Supplier<Layout> layouts) {
    this.layouts = layouts;
  }

  /** Sets the backlog, once. Until then it is 0. */
  public void setBacklog(int backlog) {
    freePlaces(backlog < 1 ? USUAL_BACKLOG : Math.min(backlog, WAITING_REQUESTS));
  }

  /** Returns where it listens. */
  public InetSocketAddress address() {
    return address;
  }

  /** Listens on each device that fits. */
  void listen(Devices devices, InetSocketAddress address, Set<InetAddress> allowed) {
    Map<Device, Listener> opened = devices.listen(address, device -> options(device, allowed));
    listeners.addAll(opened.values());
    for (Map.Entry<Device, Listener> each : opened.entrySet()) {
      Admission admission = new Admission(each.getKey(), each.getValue());
      each.getValue().onReady(admission);
      admission.run();
    }
    this.address =
        new InetSocketAddress(
            address.getAddress(), opened.values().iterator().next().address().getPort());
  }

  /** Waits for the next connection, with the exceptions of a {@link ServerSocket}. */
  public SdpStream accept(long timeoutNs) throws IOException {
    long start = System.nanoTime();
    while (!closed) {
      SdpStream arrival = take();
      if (arrival != null) {
        return arrival;
      } else if (!await(
          OP_ACCEPT, timeoutNs == FOREVER ? FOREVER : timeoutNs - (System.nanoTime() - start))) {
        throw new SocketTimeoutException("Accept timed out");
      }
    }
    throw new SocketException("Socket closed");
  }

  /** Returns the next connection, or null. */
  public @Nullable SdpStream take() {
    SdpStream arrival = arrivals.poll();
    if (arrival != null) {
      freePlaces(1);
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
    discardArrivals();
    signal();
  }

  private static ListenOptions options(Device device, Set<InetAddress> allowed) {
    ListenOptions options = ListenOptions.defaults().backlog(WAITING_REQUESTS);
    options = allowed.isEmpty() ? options : options.peers(allowed);
    return Carrier.hasServiceIds(device) ? options.servicePrefix(Hello.SERVICE_PREFIX) : options;
  }

  private void freePlaces(int count) {
    places.release(count);
    for (Admission admission; (admission = waitingForPlaces.poll()) != null; ) {
      Workers.shared().execute(admission);
    }
  }

  private void shakeHands(Device device, ConnectionRequest request) {
    try {
      Hello peer = Hello.fromRequest(request.privateData());
      Layout layout = layouts.get();
      ConnectionOptions options = ConnectionOptions.defaults().timeout(Carrier.LONGEST_PAUSE);
      Link link = new Link(device, layout, options.privateData(layout.hello().toAnswer()));
      try {
        var _ =
            link.connection
                .acceptAsync(request)
                .whenComplete((_, failure) -> finish(device, request, link, peer, failure));
      } catch (RuntimeException e) {
        link.close();
        throw e;
      }
    } catch (Violation | RuntimeException e) {
      Log.warning(
          "Turned away the client at "
              + Carrier.text(request.remoteAddress())
              + ": "
              + e.getMessage(),
          null);
      reject(request, e instanceof Violation ? "it takes only SDP" : shortage(e));
      freePlaces(1);
    }
  }

  private void finish(
      Device device,
      ConnectionRequest request,
      Link link,
      Hello peer,
      @Nullable Throwable failure) {
    if (failure != null) {
      // The client has gone.
      link.close();
      freePlaces(1);
      return;
    }
    Session session = new Session(link, peer);
    InetSocketAddress remote = request.remoteAddress();
    if (Carrier.hasServiceIds(device)) {
      remote = new InetSocketAddress(remote.getAddress(), Hello.sourcePort(request.privateData()));
    } else {
      session.sender.keepSilent();
    }
    add(new SdpStream(session, request.localAddress(), remote));
  }

  private static String shortage(Exception e) {
    return e instanceof RdmaException known && SocketFailures.isForDescriptors(known)
        ? "it has run out of file descriptors"
        : "it is short of resources";
  }

  private static void reject(ConnectionRequest request, String reason) {
    try {
      request.reject((REJECTION + reason).getBytes(UTF_8));
    } catch (RdmaException | IllegalStateException _) {
      // It has had its answer, or its device is closed.
    }
  }

  private void add(SdpStream arrival) {
    arrivals.add(arrival);
    if (closed) {
      discardArrivals();
    }
    signal();
  }

  private void discardArrivals() {
    for (SdpStream arrival; (arrival = take()) != null; ) {
      arrival.close(0);
    }
  }

  /** Takes one listener's requests while the backlog has places. */
  private final class Admission implements Runnable {
    private final Device device;
    private final Listener listener;

    Admission(Device device, Listener listener) {
      this.device = device;
      this.listener = listener;
    }

    @Override
    public void run() {
      try {
        // The look after arming finds a close that came before it.
        for (boolean armed = false; takePlace(); ) {
          ConnectionRequest request = listener.await(Duration.ZERO).orElse(null);
          if (request != null) {
            shakeHands(device, request);
            continue;
          }
          freePlaces(1);
          if (armed) {
            return;
          }
          armed = listener.arm();
        }
      } catch (RdmaException | InterruptedException _) {
        freePlaces(1);
        // Once every device has closed, an accept must not wait for what cannot come.
        if (listeners.remove(listener) && listeners.isEmpty()) {
          close();
        }
      }
    }

    private boolean takePlace() {
      while (!places.tryAcquire()) {
        waitingForPlaces.add(this);
        if (places.availablePermits() == 0 || !waitingForPlaces.remove(this)) {
          return false;
        }
      }
      return true;
    }
  }
}
