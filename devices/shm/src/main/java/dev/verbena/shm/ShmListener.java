package dev.verbena.shm;

import dev.verbena.core.Limit;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Errno;
import dev.verbena.linux.LocalMessage;
import dev.verbena.linux.LocalSocket;
import dev.verbena.soft.SilentClients;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Accepts sockets from this user's processes, and turns each one's greeting into a request. */
final class ShmListener extends AbstractListener {
  private static final int KERNEL_BACKLOG = 4096;

  private static final int ACCEPTS_PER_TURN = 16;
  private static final Duration PAUSE_WITHOUT_DESCRIPTORS = Duration.ofMillis(100);

  private final ShmDevice device;
  private final int socket;
  private final InetSocketAddress address;
  private final SilentClients<Integer> silent;
  private boolean stopped;

  /** A descriptor to give up, for telling a client that there is no other. */
  private int spare = -1;

  private ShmListener(
      ShmDevice device, int socket, InetSocketAddress address, ListenOptions options) {
    super(device, options);
    this.device = device;
    this.socket = socket;
    this.address = address;
    silent =
        new SilentClients<>(
            this,
            device.loop(),
            options.handshakeTimeout(),
            client -> {
              device.sockets().unwatch(client);
              Descriptors.close(client);
            });
  }

  static ShmListener open(ShmDevice device, InetSocketAddress address, ListenOptions options) {
    int socket = LocalSocket.open();
    try {
      InetSocketAddress bound = Rendezvous.bind(socket, address, options.servicePrefix());
      LocalSocket.listen(socket, KERNEL_BACKLOG);
      ShmListener listener = new ShmListener(device, socket, bound, options);
      listener.resume();
      return listener;
    } catch (RdmaException e) {
      Descriptors.close(socket);
      throw e;
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  protected synchronized void releaseListener() {
    stopped = true;
    dropSpare();
    device.sockets().close(socket);
    silent.dropAll();
  }

  private synchronized void resume() {
    if (!stopped) {
      holdSpare();
      device.sockets().watch(socket, this::acceptSockets);
    }
  }

  private synchronized void acceptSockets() {
    for (int turn = 0; turn < ACCEPTS_PER_TURN && !stopped; turn++) {
      int client = LocalSocket.accept(socket);
      if (client == -Errno.EAGAIN) {
        return;
      } else if (client < 0 && refuseForDescriptors()) {
        return;
      } else if (client < 0) {
        // The socket stays readable, so waiting on it would spin.
        device.sockets().unwatch(socket);
        device.loop().schedule(PAUSE_WITHOUT_DESCRIPTORS, this::resume);
        return;
      } else if (!Rendezvous.isSameUser(client)) {
        Descriptors.close(client);
      } else {
        silent.add(client);
        readGreeting(client);
        if (silent.contains(client)) {
          device.sockets().watch(client, () -> readGreeting(client));
        }
      }
    }
  }

  private synchronized void readGreeting(int client) {
    Control control = Control.own();
    int kind = silent.contains(client) ? control.receive(client) : Control.NOTHING;
    if (kind == Control.NOTHING) {
      return;
    } else if (kind == Control.HUNG_UP) {
      silent.drop(client);
      return;
    }
    if (control.descriptor() == LocalMessage.DROPPED) {
      control.sendNoDescriptors(client);
    }
    Greeting greeting = kind == Control.REQUEST ? Greeting.read(control.bytes()) : null;
    if (greeting == null
        || greeting.privateData().remaining()
            > device.limit(Limit.CONNECT_PRIVATE_DATA)
                + ShmConnection.extraPrivateData(options().servicePrefix())
        || SendArea.sizeOf(control.descriptor()) < 0) {
      control.closeDescriptor();
      silent.drop(client);
      return;
    }
    silent.forget(client);
    device.sockets().unwatch(client);
    offer(new ShmRequest(device, client, control.descriptor(), greeting, options()));
  }

  private boolean refuseForDescriptors() {
    dropSpare();
    int client = LocalSocket.accept(socket);
    if (client >= 0) {
      Control.own().sendNoDescriptors(client);
      Descriptors.close(client);
    }
    holdSpare();
    return client >= 0;
  }

  private void holdSpare() {
    spare = spare < 0 ? Descriptors.duplicate(socket) : spare;
  }

  private void dropSpare() {
    if (spare >= 0) {
      Descriptors.close(spare);
      spare = -1;
    }
  }
}
