package dev.verbena.transport;

import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.runtime.Log;
import dev.verbena.runtime.Threads;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Takes clients at an address, on every device that fits it. See {@link Transport#listen}. */
public final class Server implements AutoCloseable {
  /** What a server does with each client. */
  @FunctionalInterface
  public interface Handler {
    /**
     * Sets up a client that cannot send yet, on a virtual thread of its own. The client is accepted
     * by {@link Peer#accept} or when this returns, and rejected by {@link Peer#close}. An exception
     * closes it too.
     */
    void handle(Peer client) throws Exception;
  }

  private static final Duration A_LONG_TIME = Duration.ofDays(1);

  private final Transport transport;
  private final Map<Device, Listener> listeners;
  private final Handler handler;

  Server(Transport transport, Map<Device, Listener> listeners, Handler handler) {
    this.transport = transport;
    this.listeners = listeners;
    this.handler = handler;
  }

  /** Returns the address, with the port that was picked. */
  public InetSocketAddress address() {
    return listeners.values().iterator().next().address();
  }

  /** Returns the names of the devices that it listens on, best first. */
  public List<String> devices() {
    return listeners.keySet().stream().map(Device::name).toList();
  }

  /** Stops taking clients. Those that it has taken stay connected. */
  @Override
  public void close() {
    listeners.values().forEach(Listener::close);
    transport.forget(this);
  }

  void start(DeviceContexts contexts) {
    listeners.forEach(
        (device, listener) -> {
          DeviceContext context = contexts.of(device);
          Threads.startVirtual("verbena-server", () -> take(context, listener));
        });
  }

  private void take(DeviceContext context, Listener listener) {
    try {
      while (true) {
        listener.await(A_LONG_TIME).ifPresent(request -> admit(context, request));
      }
    } catch (RdmaException | InterruptedException e) {
      log("The server at " + address() + " has stopped", e);
    }
  }

  private void admit(DeviceContext context, ConnectionRequest request) {
    try {
      Peer client = transport.newPeer(context, request);
      Threads.startVirtual("verbena-client", () -> serve(client));
    } catch (RdmaException e) {
      request.close();
      log("Turned away " + request.remoteAddress(), e);
    }
  }

  private void serve(Peer client) {
    try {
      handler.handle(client);
      if (!client.setup.hasBegun() && !client.ending.hasBegun()) {
        client.accept();
      }
    } catch (Throwable thrown) {
      log("The handler threw, for the " + client, thrown);
      Ending.close(List.of(client), client.contexts.timeout());
    }
  }

  private static void log(String what, Throwable thrown) {
    // A blocking handler learns from this exception that its client has left.
    boolean usual = thrown instanceof RdmaException known && known.reason() == Reason.CLOSED;
    if (usual) {
      Log.debug(what, thrown);
    } else {
      Log.warning(what, thrown);
    }
  }
}
