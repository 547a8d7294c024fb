package dev.verbena.ibverbs.datagram;

import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ESTABLISHED;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_MULTICAST_JOIN;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_JOIN_MC_ATTR_ADDRESS;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS;
import static dev.verbena.ibverbs.binding.Constants.RDMA_MC_JOIN_FLAG_FULLMEMBER;
import static dev.verbena.ibverbs.binding.Constants.RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER;

import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Gid;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractDatagramEndpoint.Found;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.Path;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.binding.Structs.IbvAhAttr;
import dev.verbena.ibverbs.binding.Structs.IbvSaPathRec;
import dev.verbena.ibverbs.binding.Structs.RdmaCmId;
import dev.verbena.ibverbs.binding.Structs.RdmaCmJoinMcAttrEx;
import dev.verbena.ibverbs.cm.CmEvent;
import dev.verbena.ibverbs.cm.CmId;
import dev.verbena.ibverbs.cm.CmParameters;
import dev.verbena.ibverbs.memory.IbverbsDomain;
import dev.verbena.ibverbs.qp.QueuePair;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Makes a datagram endpoint's address handles, from what the connection manager finds. */
final class AddressHandleResolver implements AutoCloseable {
  private final IbverbsDevice device;
  private final IbverbsEndpoint endpoint;
  private final QueuePair queuePair;
  private final long pd;
  private final int port;
  private final int sourceIndex;

  /** The C objects that a search uses. One under way holds them past the endpoint's close. */
  private final Handle needs;

  private boolean closed;

  AddressHandleResolver(
      IbverbsDevice device,
      IbverbsEndpoint endpoint,
      QueuePair queuePair,
      int port,
      int sourceIndex) {
    this.device = device;
    this.endpoint = endpoint;
    this.queuePair = queuePair;
    this.port = port;
    this.sourceIndex = sourceIndex;
    Handle domain = ((IbverbsDomain) endpoint.domain()).handle();
    pd = domain.address();
    needs = Handle.holding(domain, queuePair.handle(), device.manager().handle());
  }

  Path toHost(InetAddress host) {
    try (Handle held = hold();
        ResolutionQueries queries =
            new ResolutionQueries(device, endpoint, new InetSocketAddress(host, 0));
        Scratch scratch = new Scratch()) {
      queries.resolve();
      return create(attributesOfRoute(scratch, queries.id()), host.getHostAddress(), held);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RdmaException(
          Reason.UNREACHABLE,
          "The thread was interrupted while it looked for the way to " + host.getHostAddress(),
          "Try again.");
    }
  }

  /** Answers on InfiniBand as ibv_init_ah_from_wc(3) does, since a GID there is no IP address. */
  Path toSender(int lid, int serviceLevel, @Nullable Gid gid) {
    try (Handle held = hold();
        Scratch scratch = new Scratch()) {
      long attributes = scratch.allocate(IbvAhAttr.SIZE);
      Memory.putShort(attributes + IbvAhAttr.DLID, (short) lid);
      Memory.putByte(attributes + IbvAhAttr.SL, serviceLevel);
      Memory.putByte(attributes + IbvAhAttr.PORT_NUM, port);
      if (gid != null) {
        Memory.putByte(attributes + IbvAhAttr.IS_GLOBAL, 1);
        Memory.putGid(attributes + IbvAhAttr.GRH__DGID, gid);
        Memory.putByte(attributes + IbvAhAttr.GRH__SGID_INDEX, sourceIndex);
      }
      return create(attributes, "the LID " + lid, held);
    }
  }

  Found toService(InetSocketAddress service) throws InterruptedException {
    try (Handle held = hold();
        ResolutionQueries queries = new ResolutionQueries(device, endpoint, service);
        Scratch scratch = new Scratch()) {
      queries.resolve();
      long request = CmParameters.NONE.write(scratch, queuePair.number(), false);
      CmEvent.Datagram answer =
          queries.ask(RDMA_CM_EVENT_ESTABLISHED, Call.RDMA_CONNECT, request, 0, 0).datagram();
      Path path =
          create(
              attributesOfRoute(scratch, queries.id()),
              service.getAddress().getHostAddress(),
              held);
      return new Found(path, answer.queuePair(), answer.queueKey());
    }
  }

  Path toGroup(InetAddress group, boolean sendOnly) throws InterruptedException {
    InetSocketAddress address = new InetSocketAddress(group, 0);
    try (Handle held = hold();
        ResolutionQueries queries = new ResolutionQueries(device, endpoint, address);
        // The join lasts as long as its id.
        Handle joined = new Handle(0, _ -> leave(queries.id(), address), queries.id().handle());
        Scratch scratch = new Scratch()) {
      queries.bind();
      long join = joinRequest(scratch, address, sendOnly);
      byte[] way =
          queries
              .ask(RDMA_CM_EVENT_MULTICAST_JOIN, Call.RDMA_JOIN_MULTICAST_EX, join, 0, 0)
              .datagram()
              .addressAttributes();
      try (Handle attached = sendOnly ? Handle.holding() : attach(way, group, held)) {
        return create(scratch.copyOf(way), group.getHostAddress(), attached, joined, held);
      }
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    needs.close();
  }

  private synchronized Handle hold() {
    if (closed) {
      throw Failures.closed("datagram endpoint");
    }
    return Handle.holding(needs);
  }

  private long attributesOfRoute(Scratch scratch, CmId resolved) {
    long route = Memory.getLong(resolved.address() + RdmaCmId.ROUTE__PATH_REC);
    long attributes = scratch.allocate(IbvAhAttr.SIZE);
    Memory.copy(route + IbvSaPathRec.DGID, attributes + IbvAhAttr.GRH__DGID, Memory.GID_BYTES);
    Memory.putShort(
        attributes + IbvAhAttr.DLID,
        Short.reverseBytes(Memory.getShort(route + IbvSaPathRec.DLID)));
    Memory.putByte(attributes + IbvAhAttr.GRH__SGID_INDEX, sourceIndex);
    Memory.putByte(attributes + IbvAhAttr.PORT_NUM, resolved.port());
    Memory.putByte(attributes + IbvAhAttr.SL, Memory.getUnsignedByte(route + IbvSaPathRec.SL));
    // InfiniBand would otherwise leave out the route header. A group's path always has one.
    Memory.putByte(attributes + IbvAhAttr.IS_GLOBAL, 1);
    return attributes;
  }

  /** Adds the endpoint's options to the attributes, and makes their handle. */
  private Path create(long attributes, String to, Handle... parents) {
    DatagramOptions options = endpoint.options();

    Memory.putByte(attributes + IbvAhAttr.GRH__HOP_LIMIT, options.hopLimit());
    Memory.putByte(attributes + IbvAhAttr.GRH__TRAFFIC_CLASS, options.trafficClass());
    if (options.serviceLevel() != 0) {
      Memory.putByte(attributes + IbvAhAttr.SL, options.serviceLevel());
    }
    long ah = Call.IBV_CREATE_AH.make("make a path to " + to, pd, attributes);
    return new AddressHandle(
        new Handle(ah, Call.IBV_DESTROY_AH::attempt, parents), queuePair.sends());
  }

  private Handle attach(byte[] way, InetAddress group, Handle held) {
    int errno = onGroup(Call.IBV_ATTACH_MCAST, way);
    if (errno != 0) {
      throw CallFailures.of("join the group " + group.getHostAddress(), errno);
    }
    return new Handle(0, _ -> onGroup(Call.IBV_DETACH_MCAST, way), held);
  }

  private int onGroup(Call call, byte[] way) {
    try (Scratch scratch = new Scratch()) {
      long attributes = scratch.copyOf(way);
      return call.attempt(
          queuePair.handle().address(),
          attributes + IbvAhAttr.GRH__DGID,
          Short.toUnsignedInt(Memory.getShort(attributes + IbvAhAttr.DLID)));
    }
  }

  private static long joinRequest(Scratch scratch, InetSocketAddress group, boolean sendOnly) {
    long join = scratch.allocate(RdmaCmJoinMcAttrEx.SIZE);
    Memory.putInt(
        join + RdmaCmJoinMcAttrEx.COMP_MASK,
        RDMA_CM_JOIN_MC_ATTR_ADDRESS | RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS);
    Memory.putInt(
        join + RdmaCmJoinMcAttrEx.JOIN_FLAGS,
        sendOnly ? RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER : RDMA_MC_JOIN_FLAG_FULLMEMBER);
    Memory.putLong(join + RdmaCmJoinMcAttrEx.ADDR, scratch.copyOf(group));
    return join;
  }

  private static int leave(CmId id, InetSocketAddress group) {
    try (Scratch scratch = new Scratch()) {
      return Call.RDMA_LEAVE_MULTICAST.attempt(id.address(), scratch.copyOf(group));
    }
  }
}
