package dev.verbena.shm;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractConnectionRequest;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.SendBurst;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.core.support.SocketFailures;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Errno;
import dev.verbena.linux.LocalMessage;
import dev.verbena.linux.LocalSocket;
import dev.verbena.soft.DeviceSleeper;
import dev.verbena.soft.Key;
import dev.verbena.soft.SoftConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sets up a {@link Link}, hands it the work, and turns its faults into the connection's end. */
final class ShmConnection extends SoftConnection {
  private static final int NO_SOCKET = -1;

  /** An interrupt or a close can go unnoticed for so long. Then the event loop takes over. */
  private static final long OWN_ANSWER_NS = 2_000_000;

  private final ShmDevice device;
  private int socket = NO_SOCKET;
  private @Nullable SendArea area;
  private @Nullable Link link;
  private int ending;

  ShmConnection(ShmDevice device, ConnectionSetup setup) {
    super(setup);
    this.device = device;
  }

  /** Ends the grant of a region that is closing. */
  void revoke(SharedRegion region) {
    enter();
    try {
      if (link != null) {
        link.grants.revoke(region);
      }
    } finally {
      leave();
    }
  }

  @Override
  protected void windowOpened(Key key) {
    // One that is bound before the connection is made is listed at its first use.
    if (link != null) {
      link.grants.open(key);
    }
  }

  @Override
  protected void windowClosed(Key key) {
    if (link != null) {
      link.grants.closeWindow(key);
    }
  }

  @Override
  protected void startConnect(InetSocketAddress address) {
    int file = LocalMessage.NONE;
    enter();
    try {
      if (!hasEnded()) {
        InetSocketAddress source = Rendezvous.source(options(), address);
        InetAddress host = Rendezvous.concrete(address.getAddress());
        socket = LocalSocket.open();
        // All is made first, so that the listener finds the request there when it accepts.
        file = makeArea();
        ByteBuffer request =
            greeting(Control.REQUEST, source, new InetSocketAddress(host, address.getPort()));
        Rendezvous.connect(socket, address, options().servicePrefix());
        if (!send(request, file)) {
          readAnswer();
          throw Failures.refused(address);
        } else if (!takesOwnAnswer()) {
          watchSocket();
        }
      }
    } catch (RdmaException e) {
      // Once the lock is free, the event loop would find the socket closed and name that instead.
      terminate(e);
    } finally {
      leave();
      closeFile(file);
    }
  }

  @Override
  protected void awaitAnswerBriefly() {
    int own = socket;
    if (own != NO_SOCKET && takesOwnAnswer()) {
      // If another thread closes the socket meanwhile, this only waits on the wrong one.
      Descriptors.awaitInput(own, OWN_ANSWER_NS);
      readSocket();
      enter();
      try {
        if (socket != NO_SOCKET) {
          watchSocket();
        }
      } catch (RdmaException e) {
        terminate(e);
      } finally {
        leave();
      }
    }
  }

  @Override
  protected void startAccept(AbstractConnectionRequest accepted) {
    ShmRequest request = (ShmRequest) accepted;
    Greeting greeting = request.greeting;
    int file = LocalMessage.NONE;
    enter();
    try {
      if (hasEnded()) {
        Descriptors.close(request.socket);
        return;
      }
      socket = request.socket;
      file = makeArea();
      watchSocket();
      if (!send(greeting(Control.ACCEPT, greeting.to(), greeting.from()), file)) {
        throw Failures.peerLost(greeting.from(), "it gave up before its request was accepted");
      }
      establish(greeting, request.areaFile);
    } catch (RdmaException e) {
      if (socket != NO_SOCKET && SocketFailures.isForDescriptors(e)) {
        Control.own().sendNoDescriptors(socket);
      }
      terminate(e);
    } finally {
      leave();
      Descriptors.close(request.areaFile);
      closeFile(file);
    }
  }

  @Override
  protected boolean startAtOnce(SendRequest request) {
    try {
      return link().requester.startAtOnce(request);
    } catch (Fault fault) {
      // It is thrown only once the request is in the queue.
      return fail(fault);
    }
  }

  @Override
  protected int startAtOnce(SendBurst burst) {
    return link().requester.startAtOnce(burst);
  }

  @Override
  protected void transmit() {
    try {
      link().requester.transmit();
    } catch (Fault fault) {
      fail(fault);
    }
  }

  @Override
  protected boolean progress() {
    try {
      return link().progress();
    } catch (Fault fault) {
      return fail(fault);
    }
  }

  @Override
  protected boolean canPeek() {
    return true;
  }

  @Override
  protected boolean peek() {
    return link().peek();
  }

  @Override
  protected boolean watch(@Nullable DeviceSleeper sleeper) {
    return link().watch(sleeper != null);
  }

  @Override
  protected boolean join(DeviceSleeper sleeper) {
    return link().join((ShmSleeper) sleeper);
  }

  @Override
  protected void unwatch() {
    link().unwatch();
  }

  @Override
  protected void shutDown(@Nullable RdmaException cause) {
    if (link != null) {
      if (ending == 0) {
        ending = cause == null ? Ending.ORDERLY : Ending.FAILED;
        takeLastAcknowledgements();
      }
      link.close(ending);
    } else if (area != null) {
      area.setEnding(Ending.FAILED);
      area.unmap();
    }
    link = null;
    area = null;
    if (socket != NO_SOCKET) {
      device.sockets().close(socket);
      socket = NO_SOCKET;
    }
  }

  private Link link() {
    return Objects.requireNonNull(link);
  }

  private boolean fail(Fault fault) {
    // A request that the peer took has succeeded, whatever comes after it.
    Fault first =
        Ending.kind(fault.ending) == Ending.MY_REQUEST ? null : takeLastAcknowledgements();
    Fault cause = first == null ? fault : first;
    ending = cause.ending;
    cause.effect.accept(this);
    return true;
  }

  private @Nullable Fault takeLastAcknowledgements() {
    try {
      link().requester.takeAcknowledgements();
      return null;
    } catch (Fault fault) {
      return fault;
    }
  }

  /** A virtual thread must not hold its carrier. */
  private boolean takesOwnAnswer() {
    return connectBlocks() && !Thread.currentThread().isVirtual();
  }

  private void watchSocket() {
    device.sockets().watch(socket, this::readSocket);
  }

  /** Makes this end's send area, and returns its file. */
  private int makeArea() {
    int file = SendArea.createFile(options().sendDepth());
    try {
      area = SendArea.map(file);
    } catch (RdmaException e) {
      Descriptors.close(file);
      throw e;
    }
    area.setWake(Doorbell.AWAKE);
    return file;
  }

  private ByteBuffer greeting(byte kind, InetSocketAddress from, InetSocketAddress to) {
    ByteBuffer privateData = ByteBuffer.wrap(options().privateData());
    int retries = options().receiverNotReadyRetries();
    return new Greeting(kind, device.hasMembarrier(), retries, from, to, privateData).toBytes();
  }

  /** Returns false if the peer has gone. */
  private boolean send(ByteBuffer greeting, int file) {
    int result = Control.own().send(socket, greeting, file);
    if (result == -Errno.EPIPE || result == -Errno.ECONNRESET) {
      return false;
    } else if (result < 0) {
      throw Errno.failure("pass shared memory to " + peerName(), -result);
    }
    return true;
  }

  private static void closeFile(int file) {
    if (file >= 0) {
      Descriptors.close(file);
    }
  }

  private void establish(Greeting greeting, int peerFile) {
    boolean membarrier = device.hasMembarrier() && greeting.hasMembarrier();
    SendArea own = Objects.requireNonNull(area);
    link = new Link(this, socket, own, SendArea.map(peerFile), membarrier, greeting.retries());
    run(greeting.to(), greeting.privateData().array());
  }

  private void readSocket() {
    enter();
    try {
      if (link != null) {
        link.readSocket();
      } else if (area != null) {
        readAnswer();
      }
    } catch (Fault fault) {
      fail(fault);
    } catch (RdmaException e) {
      terminate(e);
    } finally {
      leave();
    }
  }

  private void readAnswer() {
    Control control = Control.own();
    int kind = control.receive(socket);
    if (kind == Control.NOTHING) {
      return;
    } else if (kind == Control.HUNG_UP) {
      throw new RdmaException(
          Reason.REFUSED,
          "The listener at " + peerName() + " hung up without an answer",
          "Check that it is still running, and is of this version.");
    }
    int file = control.descriptor();
    try {
      Greeting answer = Greeting.read(control.bytes());
      if (kind == Control.NO_DESCRIPTORS) {
        throw SocketFailures.peerAtDescriptorLimit(remoteAddress());
      } else if (kind == Control.REFUSE) {
        throw Failures.refused(remoteAddress());
      } else if (answer != null && kind == Control.REJECT) {
        throw RdmaException.rejected(peerName(), answer.privateData().array());
      } else if (file == LocalMessage.DROPPED) {
        throw Errno.failure("take shared memory from " + peerName(), Errno.EMFILE);
      } else if (answer == null || kind != Control.ACCEPT || SendArea.sizeOf(file) < 0) {
        throw Failures.protocolError(remoteAddress(), "its answer is malformed");
      }
      establish(answer, file);
    } finally {
      closeFile(file);
    }
  }
}
