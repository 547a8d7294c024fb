package dev.verbena.testkit;

import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Both ends of one connection in this process, each on its own instance of a device. */
public final class ConnectedPair implements AutoCloseable {
  private final Connection client;
  private final Connection server;

  private ConnectedPair(Connection client, Connection server) {
    this.client = client;
    this.server = server;
  }

  /** Opens a device twice and connects the two over a local address, with the default options. */
  public static ConnectedPair open(String device, InetAddress address) throws InterruptedException {
    DeviceOptions options = DeviceOptions.defaults().address(address);
    List<Device> opened = new ArrayList<>();
    try {
      opened.add(Device.open(device, options));
      opened.add(Device.open(device, options));
      try (Listener listener = opened.getFirst().listen(new InetSocketAddress(address, 0))) {
        Connection client = opened.getLast().newConnection(ConnectionOptions.defaults());
        CompletableFuture<Connection> connected = client.connectAsync(listener.address());
        Connection server = listener.accept(ConnectionOptions.defaults());
        return new ConnectedPair(established(connected), server);
      }
    } catch (RuntimeException | InterruptedException e) {
      opened.forEach(Device::close);
      throw e;
    }
  }

  /** Returns the end that connected. */
  public Connection client() {
    return client;
  }

  /** Returns the end that accepted. */
  public Connection server() {
    return server;
  }

  /** Closes both devices, and so everything made from them. */
  @Override
  public void close() {
    try (Device _ = server.domain().device()) {
      client.domain().device().close();
    }
  }

  private static Connection established(Future<Connection> connected) throws InterruptedException {
    try {
      return connected.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RdmaException failure ? failure : new IllegalStateException(e);
    }
  }
}
