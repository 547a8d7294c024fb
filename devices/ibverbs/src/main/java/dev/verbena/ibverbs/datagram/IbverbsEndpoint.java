package dev.verbena.ibverbs.datagram;

import static dev.verbena.ibverbs.binding.Constants.RDMA_PS_UDP;

import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Gid;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractAdvertisement;
import dev.verbena.core.spi.AbstractDatagramEndpoint;
import dev.verbena.core.spi.AbstractDatagramEndpoint.Found;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.DatagramSetup;
import dev.verbena.core.spi.Path;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.core.spi.Target;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.cm.CmEvent;
import dev.verbena.ibverbs.cm.CmId;
import dev.verbena.ibverbs.cm.CmParameters;
import dev.verbena.ibverbs.qp.QueuePair;
import dev.verbena.ibverbs.qp.QueuePairOwner;
import dev.verbena.ibverbs.queue.SendQueue;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A datagram endpoint: an unreliable queue pair on the port that has its address. */
public final class IbverbsEndpoint extends AbstractDatagramEndpoint {
  private final IbverbsDevice device;
  private final Owner life;
  private final QueuePair queuePair;
  private final SendQueue sends;
  private final int maxMessage;
  private final AddressHandleResolver resolver;
  private volatile boolean ended;

  private IbverbsEndpoint(IbverbsDevice device, DatagramSetup setup, CmId bound) {
    super(setup);
    this.device = device;
    maxMessage = device.card().mtu(bound.port());
    int sourceIndex = device.card().gidIndex(bound.port(), bound.sourceGid());
    life = new Owner(setup.queues());
    queuePair = life.queuePair();
    sends = queuePair.sends();
    resolver = new AddressHandleResolver(device, this, queuePair, bound.port(), sourceIndex);
    life.begin();
  }

  public static IbverbsEndpoint open(IbverbsDevice device, DatagramSetup setup) {
    try (CmId bound = device.manager().newId(RDMA_PS_UDP, _ -> {})) {
      device.bind(bound, new InetSocketAddress(setup.address(), 0));
      IbverbsEndpoint endpoint = new IbverbsEndpoint(device, setup, bound);
      int errno = endpoint.queuePair.states().makeReady(bound, setup.options().queueKey());
      if (errno != 0) {
        endpoint.release();
        throw CallFailures.of("start a datagram endpoint", errno);
      }
      endpoint.sends.start();
      return endpoint;
    }
  }

  @Override
  public int number() {
    return queuePair.number();
  }

  @Override
  public int maxMessage() {
    return maxMessage;
  }

  @Override
  protected boolean postDatagram(SendRequest request, Target target) {
    return sends.post(request, target);
  }

  @Override
  public void submit() {
    sends.submit();
  }

  @Override
  protected boolean postReceive(ReceiveRequest request) {
    return queuePair.postReceive(request);
  }

  @Override
  protected int postReceives(ReceiveRequest request, int count, long stride) {
    return queuePair.postReceives(request, count, stride);
  }

  @Override
  public void submitReceives() {
    queuePair.submitReceives();
  }

  @Override
  protected int sendsQueued() {
    return sends.tracker.used();
  }

  @Override
  protected int receivesQueued() {
    return queuePair.receivesQueued();
  }

  @Override
  protected Path pathTo(InetAddress host) {
    return resolver.toHost(host);
  }

  @Override
  protected Path pathBack(int lid, int serviceLevel, @Nullable Gid gid) {
    return resolver.toSender(lid, serviceLevel, gid);
  }

  @Override
  protected Found find(InetSocketAddress service) throws InterruptedException {
    return resolver.toService(service);
  }

  @Override
  protected Path joinGroup(InetAddress group, boolean sendOnly) throws InterruptedException {
    if (!sendOnly && !options().multicastLoopback()) {
      throw new RdmaException(
          Reason.UNSUPPORTED,
          "On the " + device + " device, a member of a group always hears itself",
          "Leave multicastLoopback on, and skip datagrams whose source is this endpoint.");
    }
    return resolver.toGroup(group, sendOnly);
  }

  @Override
  protected AbstractAdvertisement createAdvertisement(int port) {
    if (options().queueKey() != DatagramOptions.IP_QUEUE_KEY) {
      throw new RdmaException(
          Reason.UNSUPPORTED,
          "The kernel answers lookups on the " + device + " device only with the default queue key",
          "Keep that key, or tell peers the number and the key for DatagramEndpoint.destination.");
    }
    CmId id = device.listen(RDMA_PS_UDP, new InetSocketAddress(address(), port), this::answer);
    return new AbstractAdvertisement(this, id.localAddress().getPort()) {
      @Override
      protected void release() {
        id.close();
      }
    };
  }

  @Override
  protected void release() {
    life.endNow();
    resolver.close();
  }

  private void answer(CmEvent event) {
    try (CmId asker = event.newcomer();
        Scratch scratch = new Scratch()) {
      if (asker != null) {
        // If it fails, the asker asks again.
        Call.RDMA_ACCEPT.attempt(
            asker.address(), CmParameters.NONE.write(scratch, number(), false));
      }
    }
  }

  private final class Owner extends QueuePairOwner {
    Owner(ConnectionSetup setup) {
      super(device, IbverbsEndpoint.this, setup);
    }

    @Override
    public boolean isReachable() {
      return true;
    }

    @Override
    public void announce(@Nullable RdmaException cause) {
      if (cause != null) {
        failed(cause);
      }
      ended = true;
    }

    @Override
    public boolean hasEnded() {
      return ended;
    }
  }
}
