package dev.verbena.ibverbs;

import dev.verbena.core.ListenOptions;
import dev.verbena.core.spi.AbstractListener;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.Optional;

/** A listening id of the connection manager. */
final class IbverbsListener extends AbstractListener {
  /** The kernel's backlog only covers requests that the device's thread has not read yet. */
  private static final int KERNEL_BACKLOG = 1024;

  private final IbverbsDevice device;
  private final CmId id;
  private final InetSocketAddress address;

  IbverbsListener(IbverbsDevice device, InetSocketAddress wanted, ListenOptions options) {
    super(device, options);
    this.device = device;
    id = device.manager().newId(this::onEvent);
    try {
      device.bind(id, wanted);
      address = new InetSocketAddress(wanted.getAddress(), id.localAddress().getPort());
      int errno = Call.RDMA_LISTEN.attempt(id.address(), KERNEL_BACKLOG);
      if (errno != 0) {
        throw CmFailures.ofBinding(address, errno);
      }
    } catch (RuntimeException e) {
      id.close();
      throw e;
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  protected void releaseListener() {
    id.close();
  }

  private void onEvent(CmEvent event) {
    CmId newcomer = event.newcomer();
    if (newcomer == null) {
      return;
    }
    if (event.card().equals(Optional.of(device.card().name()))) {
      offer(new IbverbsRequest(device, newcomer, event.peer()));
    } else {
      // The kernel's wildcard covers every card, but this device's memory is known to only one.
      EventLoop.LOG.log(
          Level.WARNING,
          () ->
              "Refused a request that came through %s to a listener on %s; open a device for each card"
                  .formatted(event.card().orElse("another card"), device));
      newcomer.rejectAndClose(new byte[0]);
    }
  }
}
