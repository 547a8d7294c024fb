package dev.verbena.ibverbs.card;

import static dev.verbena.ibverbs.binding.Constants.IBV_ATOMIC_NONE;
import static dev.verbena.ibverbs.binding.Constants.IBV_DEVICE_MEM_WINDOW_TYPE_2A;
import static dev.verbena.ibverbs.binding.Constants.IBV_DEVICE_MEM_WINDOW_TYPE_2B;
import static dev.verbena.ibverbs.binding.Constants.IBV_LINK_LAYER_ETHERNET;
import static dev.verbena.ibverbs.binding.Constants.IBV_PORT_ACTIVE;
import static dev.verbena.ibverbs.binding.Constants.IBV_QPT_RC;
import static dev.verbena.ibverbs.binding.Constants.IBV_TRANSPORT_IB;
import static dev.verbena.ibverbs.binding.Constants.IBV_TRANSPORT_IWARP;

import dev.verbena.core.Capability;
import dev.verbena.core.Gid;
import dev.verbena.core.Limit;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.ibverbs.binding.Diagnosis;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Mlx5;
import dev.verbena.ibverbs.binding.ProviderOps;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.binding.Structs.IbvContext;
import dev.verbena.ibverbs.binding.Structs.IbvDevice;
import dev.verbena.ibverbs.binding.Structs.IbvDeviceAttr;
import dev.verbena.ibverbs.binding.Structs.IbvPortAttr;
import dev.verbena.ibverbs.qp.QueuePairShape;
import dev.verbena.linux.Errno;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** An open card: its context, and what it says that it can do. */
public final class Card implements AutoCloseable {
  /** The places that a send queue and a completion queue keep for binds and probes. */
  public static final int SPARE_PLACES = 8;

  /** No verb tells how much can be inline, so these are tried in turn. */
  private static final int[] INLINE_SIZES = {1024, 512, 256, 192, 128, 96, 64, 48, 32, 16};

  private static final long LARGEST_MESSAGE = 1L << 31;

  /** The kernel counts it in a byte, together with the 4 that RFC 6581 puts before it. */
  private static final int IWARP_PRIVATE_DATA = 251;

  private static final int SOFT_IWARP_VENDOR = 0x626d74;

  private static final int MELLANOX_VENDOR = 0x02c9;
  private static final int HUAWEI_VENDOR = 0x19e5;
  private static final int AMAZON_VENDOR = 0x1d0f;

  /**
   * A ConnectX counts its send queue in blocks of 64 bytes. With the default options a request
   * takes five: three for the largest header, and two for inline data and its length.
   */
  private static final int CONNECTX_BLOCKS = 5;

  private final Handle context;
  private final String name;
  private final ProviderOps ops;
  private final boolean iwarp;
  private final ByteBuffer attributes;
  private final int port;
  private final ByteBuffer portAttributes;
  private final boolean mlx5;
  private final boolean windows;
  private final int inlineSize;

  Card(Handle context) {
    this.context = context;
    name = Cards.nameOf(context.address());
    ops = new ProviderOps(context.address());
    long device = Memory.getLong(context.address() + IbvContext.DEVICE);
    int transport = Memory.getInt(device + IbvDevice.TRANSPORT_TYPE);
    iwarp = transport == IBV_TRANSPORT_IWARP;
    try (Scratch scratch = new Scratch()) {
      long answer = scratch.allocate(IbvDeviceAttr.SIZE);
      Call.IBV_QUERY_DEVICE.insist("query the card " + name, context.address(), answer);
      attributes = copy(answer, IbvDeviceAttr.SIZE);
    }
    int vendor = attribute(IbvDeviceAttr.VENDOR_ID);
    if (!iwarp && transport != IBV_TRANSPORT_IB) {
      throw CallFailures.noReliableConnections(name, vendor == AMAZON_VENDOR);
    }
    mlx5 = vendor == MELLANOX_VENDOR && Mlx5.serves(device);
    int ports = Byte.toUnsignedInt(attributes.get(IbvDeviceAttr.PHYS_PORT_CNT));
    port =
        IntStream.rangeClosed(1, ports)
            .filter(each -> isActive(queryPort(each)))
            .findFirst()
            .orElse(1);
    portAttributes = queryPort(port);
    try (Handle pd = newDomain()) {
      windows = probeWindows(pd);
      inlineSize = probeInlineSize(pd);
    }
  }

  public Handle context() {
    return context;
  }

  public String name() {
    return name;
  }

  public ProviderOps ops() {
    return ops;
  }

  public boolean isIwarp() {
    return iwarp;
  }

  public boolean isSoftIwarp() {
    return attribute(IbvDeviceAttr.VENDOR_ID) == SOFT_IWARP_VENDOR;
  }

  public boolean isMlx5() {
    return mlx5;
  }

  /**
   * Returns whether its provider may copy a small message at the poll, and cannot be told not to.
   */
  public boolean copiesAtPoll() {
    int vendor = attribute(IbvDeviceAttr.VENDOR_ID);
    return vendor == HUAWEI_VENDOR || (vendor == MELLANOX_VENDOR && !mlx5);
  }

  public boolean isInfiniBand() {
    return !iwarp && portAttributes.get(IbvPortAttr.LINK_LAYER) != IBV_LINK_LAYER_ETHERNET;
  }

  /** Returns whether a read's data arrives as a write of the peer's: RFC 5040, section 5.2.2. */
  public boolean readsNeedRemoteWrite() {
    return iwarp && !isSoftIwarp();
  }

  /** Returns the first port that was active at the opening, else the first. */
  public int port() {
    return port;
  }

  public boolean hasActivePort() {
    return isActive(portAttributes);
  }

  public String transport() {
    if (iwarp) {
      return "iWARP";
    }
    return isInfiniBand() ? "InfiniBand" : "RoCE";
  }

  public boolean supports(Capability capability) {

    return switch (capability) {
      case ATOMICS -> attribute(IbvDeviceAttr.ATOMIC_CAP) != IBV_ATOMIC_NONE;
      case IMMEDIATE_DATA, RECEIVER_NOT_READY_RETRY -> !iwarp;
      // Soft-iWARP takes the address that a region is given, and ignores it.
      case ZERO_BASED_ADDRESSING -> !isSoftIwarp();
      case WINDOWS -> windows;
      case SHARED_RECEIVE_QUEUES -> attribute(IbvDeviceAttr.MAX_SRQ) > 0;
      // The kernel's connection manager gives programs only the service ids of IP ports.
      case SERVICE_IDS -> false;
      case DATAGRAMS -> !iwarp;
      case MULTICAST -> !iwarp && attribute(IbvDeviceAttr.MAX_MCAST_GRP) > 0;
    };
  }

  public long limit(Limit limit) {
    return switch (limit) {
      case MESSAGE_SIZE -> {
        long size = Integer.toUnsignedLong(portAttributes.getInt(IbvPortAttr.MAX_MSG_SZ));
        yield size == 0 ? LARGEST_MESSAGE : Math.min(size, LARGEST_MESSAGE);
      }
      case REGION_SIZE -> {
        long size = attributes.getLong(IbvDeviceAttr.MAX_MR_SIZE);
        yield size < 0 ? Long.MAX_VALUE : size;
      }
      // Both queues of a connection must fit the completion queue that it makes.
      case QUEUE_DEPTH ->
          Math.min(
              lesser(IbvDeviceAttr.MAX_QP_WR, IbvDeviceAttr.MAX_SRQ_WR)
                      / (mlx5 ? CONNECTX_BLOCKS : 1)
                  - SPARE_PLACES,
              limit(Limit.COMPLETION_QUEUE_CAPACITY) / 2);
      case COMPLETION_QUEUE_CAPACITY -> attribute(IbvDeviceAttr.MAX_CQE) - SPARE_PLACES;
      case PIECES -> lesser(IbvDeviceAttr.MAX_SGE, IbvDeviceAttr.MAX_SRQ_SGE);
      case READ_PIECES ->
          Math.min(
              limit(Limit.PIECES),
              iwarp ? 1 : lesser(IbvDeviceAttr.MAX_SGE, IbvDeviceAttr.MAX_SGE_RD));
      case INLINE_SIZE -> inlineSize;
      // The connection manager carries these in a byte, and gives 255 a meaning of its own.
      case READS_IN_FLIGHT ->
          Math.min(254, lesser(IbvDeviceAttr.MAX_QP_RD_ATOM, IbvDeviceAttr.MAX_QP_INIT_RD_ATOM));
      // IBTA volume 1, 12.6; annex A11 takes 36 bytes of a request.
      case CONNECT_PRIVATE_DATA -> iwarp ? IWARP_PRIVATE_DATA : 56;
      case ACCEPT_PRIVATE_DATA -> iwarp ? IWARP_PRIVATE_DATA : 196;
      case REJECT_PRIVATE_DATA -> iwarp ? IWARP_PRIVATE_DATA : 148;
      case COMPLETION_VECTORS ->
          Math.max(1, Memory.getInt(context.address() + IbvContext.NUM_COMP_VECTORS));
    };
  }

  /** Returns the most bytes that a packet carries on a port. */
  public int mtu(int number) {
    return 128 << queryPort(number).getInt(IbvPortAttr.ACTIVE_MTU);
  }

  /** Returns the local identifier of a port, which is 0 off InfiniBand. */
  public int lid(int number) {
    return queryPort(number).getChar(IbvPortAttr.LID);
  }

  /** Returns the entries of a port's GID table that are in use, by their index. */
  public SortedMap<Integer, Gid> gids(int number) {
    int entries = queryPort(number).getInt(IbvPortAttr.GID_TBL_LEN);
    SortedMap<Integer, Gid> gids = new TreeMap<>();
    try (Scratch scratch = new Scratch()) {
      long entry = scratch.allocate(Memory.GID_BYTES);
      for (int index = 0; index < entries; index++) {
        if (Call.IBV_QUERY_GID.attempt(context.address(), number, index, entry) == 0
            && Memory.getGid(entry).low() != 0) {
          gids.put(index, Memory.getGid(entry));
        }
      }
    }
    return gids;
  }

  /** Finds a GID in a port's table. RoCE has it once for each version, and the later one wins. */
  public int gidIndex(int number, Gid gid) {
    int found = -1;
    for (Map.Entry<Integer, Gid> entry : gids(number).entrySet()) {
      if (entry.getValue().equals(gid)) {
        found = entry.getKey();
        if (Diagnosis.ofThisHost().isRoceV2(name, number, found)) {
          break;
        }
      }
    }
    if (found < 0) {
      throw CallFailures.of("find the address among the GIDs of " + name, Errno.EADDRNOTAVAIL);
    }
    return found;
  }

  public Handle newDomain() {
    long pd = Call.IBV_ALLOC_PD.make("make a protection domain", context.address());
    return new Handle(pd, Call.IBV_DEALLOC_PD::attempt, context);
  }

  @Override
  public void close() {
    context.close();
  }

  private int attribute(int offset) {
    return attributes.getInt(offset);
  }

  /** Returns the lesser of two attributes, of which the second is 0 if it does not apply. */
  private int lesser(int first, int second) {
    return attribute(second) > 0 ? Math.min(attribute(first), attribute(second)) : attribute(first);
  }

  private ByteBuffer queryPort(int number) {
    try (Scratch scratch = new Scratch()) {
      long answer = scratch.allocate(IbvPortAttr.SIZE);
      Call.IBV_QUERY_PORT.insist("query a port of " + name, context.address(), number, answer);
      return copy(answer, IbvPortAttr.SIZE);
    }
  }

  /** A kernel may advertise windows that its provider lacks, and then only making one tells. */
  private boolean probeWindows(Handle pd) {
    int types = IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B;
    if (attribute(IbvDeviceAttr.MAX_MW) <= 0
        || (attribute(IbvDeviceAttr.DEVICE_CAP_FLAGS) & types) == 0) {
      return false;
    }
    long mw = ops.allocateWindow(pd.address());
    return mw > 0 && ops.freeWindow(mw) == 0;
  }

  private int probeInlineSize(Handle pd) {
    long made = Call.IBV_CREATE_CQ.make("make a completion queue", context.address(), 2, 0, 0, 0);
    try (Handle cq = new Handle(made, Call.IBV_DESTROY_CQ::attempt)) {
      for (int size : INLINE_SIZES) {
        long qp =
            new QueuePairShape(IBV_QPT_RC, 1, 1, 1, size).create(this, pd.address(), made, made, 0);
        if (qp > 0) {
          Call.IBV_DESTROY_QP.attempt(qp);
          return size;
        }
      }
      return 0;
    }
  }

  private static boolean isActive(ByteBuffer port) {
    return port.getInt(IbvPortAttr.STATE) == IBV_PORT_ACTIVE;
  }

  private static ByteBuffer copy(long struct, int size) {
    return ByteBuffer.wrap(Memory.getBytes(struct, size)).order(ByteOrder.nativeOrder());
  }
}
