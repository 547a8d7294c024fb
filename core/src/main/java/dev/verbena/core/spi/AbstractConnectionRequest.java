package dev.verbena.core.spi;

import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Limit;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicBoolean;

/** A request, which gets exactly one answer: an acceptance, a rejection or a refusal. */
public abstract class AbstractConnectionRequest implements ConnectionRequest {
  private final AbstractDevice device;
  private final InetSocketAddress local;
  private final InetSocketAddress remote;
  private final long servicePrefix;
  private final byte[] privateData;
  private final AtomicBoolean answered = new AtomicBoolean();

  protected AbstractConnectionRequest(
      AbstractDevice device,
      InetSocketAddress local,
      InetSocketAddress remote,
      long servicePrefix,
      byte[] privateData) {
    this.device = device;
    this.local = local;
    this.remote = remote;
    this.servicePrefix = servicePrefix;
    this.privateData = privateData;
  }

  /** Tells the peer that the program said no, and frees the request. Must not throw or block. */
  protected abstract void sendRejection(byte[] privateData);

  /** Turns the peer away before the program saw it. Where the wire can, it says so. */
  protected void sendRefusal() {
    sendRejection(new byte[0]);
  }

  @Override
  public final InetSocketAddress localAddress() {
    return local;
  }

  @Override
  public final InetSocketAddress remoteAddress() {
    return remote;
  }

  @Override
  public final long serviceId() {
    return servicePrefix + local.getPort();
  }

  @Override
  public final byte[] privateData() {
    return privateData.clone();
  }

  @Override
  public final Connection accept(ConnectionOptions options) throws InterruptedException {
    Connection connection = device.newConnection(options);
    try {
      connection.accept(this);
      return connection;
    } catch (RuntimeException | InterruptedException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public final void reject(byte[] privateData) {
    device.checkRange(Limit.REJECT_PRIVATE_DATA, 0, privateData.length, "The private data's size");
    claim();
    sendRejection(privateData.clone());
  }

  @Override
  public final void close() {
    if (tryClaim()) {
      sendRejection(new byte[0]);
    }
  }

  final AbstractDevice device() {
    return device;
  }

  final void refuse() {
    if (tryClaim()) {
      sendRefusal();
    }
  }

  final void claim() {
    if (!tryClaim()) {
      device.checkOpen();
      throw new IllegalStateException("The connection request has had its answer already");
    }
  }

  private boolean tryClaim() {
    device.unanswered().remove(this);
    return answered.compareAndSet(false, true);
  }
}
