package dev.verbena.ibverbs.cm;

import static dev.verbena.ibverbs.binding.Constants.RDMA_PS_TCP;

import dev.verbena.core.ListenOptions;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.ibverbs.IbverbsDevice;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.Optional;

/** A listening id of the connection manager. */
public final class IbverbsListener extends AbstractListener {
  private final IbverbsDevice device;
  private final CmId id;
  private final InetSocketAddress address;

  public IbverbsListener(IbverbsDevice device, InetSocketAddress wanted, ListenOptions options) {
    super(device, options);
    this.device = device;
    id = device.listen(RDMA_PS_TCP, wanted, this::onEvent);
    address = new InetSocketAddress(wanted.getAddress(), id.localAddress().getPort());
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
      System.getLogger("dev.verbena")
          .log(
              Level.WARNING,
              () ->
                  "Refused a request that came through %s to a listener on %s; open a device for each card"
                      .formatted(event.card().orElse("another card"), device));
      newcomer.rejectAndClose(new byte[0]);
    }
  }
}
