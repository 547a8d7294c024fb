package dev.verbena.ibverbs.cm;

import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ADDR_CHANGE;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.spi.AbstractConnectionRequest;
import dev.verbena.ibverbs.IbverbsDevice;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection request, which keeps its id until a connection takes it or it is rejected. */
public final class IbverbsRequest extends AbstractConnectionRequest {
  private final CmId id;
  private final CmParameters peer;
  private @Nullable Consumer<CmEvent> successor;
  private boolean abandoned;

  IbverbsRequest(IbverbsDevice device, CmId id, CmParameters peer) {
    super(
        device,
        id.localAddress(),
        id.remoteAddress(),
        ConnectionOptions.IP_SERVICE_PREFIX,
        peer.privateData());
    this.id = id;
    this.peer = peer;
    id.onEvent(this::onEvent);
  }

  CmParameters peer() {
    return peer;
  }

  /** Gives up the id, whose events go to the handler from now on, unless the peer has gone. */
  synchronized CmId handOver(Consumer<CmEvent> handler) {
    if (abandoned) {
      id.close();
      throw CmFailures.abandoned(remoteAddress());
    }
    successor = handler;
    return id;
  }

  @Override
  public void sendRejection(byte[] privateData) {
    id.rejectAndClose(privateData);
  }

  private void onEvent(CmEvent event) {
    Consumer<CmEvent> handler;
    synchronized (this) {
      handler = successor;
      abandoned |= event.type() != RDMA_CM_EVENT_ADDR_CHANGE;
    }
    if (handler != null) {
      handler.accept(event);
    }
  }
}
