package dev.verbena.ibverbs.qp;

import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_REMOTE_ATOMIC;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_REMOTE_READ;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_REMOTE_WRITE;
import static dev.verbena.ibverbs.binding.Constants.IBV_QPS_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_QPS_INIT;
import static dev.verbena.ibverbs.binding.Constants.IBV_QPS_RTR;
import static dev.verbena.ibverbs.binding.Constants.IBV_QPS_RTS;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_ACCESS_FLAGS;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_AV;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_DEST_QPN;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_MAX_DEST_RD_ATOMIC;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_MAX_QP_RD_ATOMIC;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_MIN_RNR_TIMER;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_PATH_MTU;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_PKEY_INDEX;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_PORT;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_RETRY_CNT;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_RNR_RETRY;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_RQ_PSN;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_SQ_PSN;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_STATE;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_TIMEOUT;

import dev.verbena.core.Capability;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.QueuePairAddress;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.binding.Structs.IbvAhAttr;
import dev.verbena.ibverbs.binding.Structs.IbvQpAttr;
import dev.verbena.ibverbs.binding.Structs.IbvQpInitAttr;
import dev.verbena.ibverbs.card.Card;
import dev.verbena.ibverbs.cm.CmId;
import dev.verbena.ibverbs.cm.CmParameters;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Moves a queue pair through its states. Methods that return a number return 0 or an error's. */
public final class QueuePairStates {
  /** The code for 1.28 ms between tries when no receive is posted. The manager's own is 655 ms. */
  private static final int RNR_TIMER = 14;

  private static final long ACK_TIMEOUT_UNIT_NS = 4096;

  private static final int HOP_LIMIT = 64;

  private final Card card;
  private final long qp;
  private final ConnectionOptions options;

  QueuePairStates(Card card, long qp, ConnectionOptions options) {
    this.card = card;
    this.qp = qp;
    this.options = options;
  }

  /** Returns the exponent of the least wait for an acknowledgement that is as long as asked. */
  static int ackTimeoutExponent(Duration timeout) {
    long units = Math.ceilDiv(TimeUnit.NANOSECONDS.convert(timeout), ACK_TIMEOUT_UNIT_NS);
    // 0 would mean for ever.
    return Math.clamp(64 - Long.numberOfLeadingZeros(units - 1), 1, 31);
  }

  /** Lets it take receives. The port and the partition are set again once there is a route. */
  int initialise() {
    try (Scratch scratch = new Scratch()) {
      long attributes = attributes(scratch, IBV_QPS_INIT);
      Memory.putByte(attributes + IbvQpAttr.PORT_NUM, card.port());
      Memory.putInt(
          attributes + IbvQpAttr.QP_ACCESS_FLAGS, IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE);
      int mask = IBV_QP_STATE | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
      return modify(attributes, card.isIwarp() ? mask : mask | IBV_QP_PKEY_INDEX);
    }
  }

  /** Makes it ready to receive and send, on the path that the manager has found. */
  public int makeReady(CmId id, CmParameters agreed) {
    int errno = enter(IBV_QPS_INIT, id, agreed);
    errno = errno != 0 ? errno : enter(IBV_QPS_RTR, id, agreed);
    return errno != 0 ? errno : enter(IBV_QPS_RTS, id, agreed);
  }

  /** Makes it ready to receive and send, on a path that follows from the two addresses alone. */
  public int makeReady(LocalPort port, QueuePairAddress peer, CmParameters reads) {
    try (Scratch scratch = new Scratch()) {
      long attributes = attributes(scratch, IBV_QPS_INIT);
      int atomics = card.supports(Capability.ATOMICS) ? IBV_ACCESS_REMOTE_ATOMIC : 0;
      int mtu = Math.min(port.address().mtu(), peer.mtu());
      Memory.putByte(attributes + IbvQpAttr.PORT_NUM, port.number());
      Memory.putInt(
          attributes + IbvQpAttr.QP_ACCESS_FLAGS,
          IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | atomics);
      Memory.putInt(attributes + IbvQpAttr.PATH_MTU, Integer.numberOfTrailingZeros(mtu / 128));
      Memory.putInt(attributes + IbvQpAttr.DEST_QP_NUM, peer.queuePair());
      Memory.putInt(attributes + IbvQpAttr.RQ_PSN, peer.packetSequence());
      Memory.putInt(attributes + IbvQpAttr.SQ_PSN, port.address().packetSequence());
      putPath(attributes + IbvQpAttr.AH_ATTR, port, peer);
      putOptions(attributes, reads);
      // The attributes that each step needs: ibv_modify_qp(3).
      int errno =
          modify(attributes, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
      Memory.putInt(attributes + IbvQpAttr.QP_STATE, IBV_QPS_RTR);
      errno =
          errno != 0
              ? errno
              : modify(
                  attributes,
                  IBV_QP_STATE
                      | IBV_QP_AV
                      | IBV_QP_PATH_MTU
                      | IBV_QP_DEST_QPN
                      | IBV_QP_RQ_PSN
                      | IBV_QP_MAX_DEST_RD_ATOMIC
                      | IBV_QP_MIN_RNR_TIMER);
      Memory.putInt(attributes + IbvQpAttr.QP_STATE, IBV_QPS_RTS);
      return errno != 0
          ? errno
          : modify(
              attributes,
              IBV_QP_STATE
                  | IBV_QP_TIMEOUT
                  | IBV_QP_RETRY_CNT
                  | IBV_QP_RNR_RETRY
                  | IBV_QP_SQ_PSN
                  | IBV_QP_MAX_QP_RD_ATOMIC);
    }
  }

  /** Makes a datagram queue pair ready, on the port and in the partition of a bound id. */
  public int makeReady(CmId bound, int queueKey) {
    try (Scratch scratch = new Scratch()) {
      long attributes = attributes(scratch, IBV_QPS_INIT);
      long mask = scratch.allocate(Integer.BYTES);
      int errno = Call.RDMA_INIT_QP_ATTR.attempt(bound.address(), attributes, mask);
      Memory.putInt(attributes + IbvQpAttr.QKEY, queueKey);
      errno = errno != 0 ? errno : modify(attributes, Memory.getInt(mask));
      errno = errno != 0 ? errno : modify(attributes(scratch, IBV_QPS_RTR), IBV_QP_STATE);
      return errno != 0
          ? errno
          : modify(attributes(scratch, IBV_QPS_RTS), IBV_QP_STATE | IBV_QP_SQ_PSN);
    }
  }

  /** Has the card stop and flush it. */
  void fail() {
    try (Scratch scratch = new Scratch()) {
      modify(attributes(scratch, IBV_QPS_ERR), IBV_QP_STATE);
    }
  }

  boolean hasFailed() {
    try (Scratch scratch = new Scratch()) {
      long attributes = scratch.allocate(IbvQpAttr.SIZE);
      return Call.IBV_QUERY_QP.attempt(
                  qp, attributes, IBV_QP_STATE, scratch.allocate(IbvQpInitAttr.SIZE))
              == 0
          && Memory.getInt(attributes + IbvQpAttr.QP_STATE) == IBV_QPS_ERR;
    }
  }

  private int enter(int state, CmId id, CmParameters agreed) {
    try (Scratch scratch = new Scratch()) {
      long attributes = attributes(scratch, state);
      long mask = scratch.allocate(Integer.BYTES);
      int errno = Call.RDMA_INIT_QP_ATTR.attempt(id.address(), attributes, mask);
      if (errno != 0) {
        return errno;
      }
      putOptions(attributes, agreed);
      return modify(attributes, Memory.getInt(mask));
    }
  }

  /** Writes what this end chooses. The mask picks those that belong to a state. */
  private void putOptions(long attributes, CmParameters agreed) {
    Memory.putByte(attributes + IbvQpAttr.MAX_RD_ATOMIC, agreed.readsOut());
    Memory.putByte(attributes + IbvQpAttr.MAX_DEST_RD_ATOMIC, agreed.readsIn());
    Memory.putByte(attributes + IbvQpAttr.MIN_RNR_TIMER, RNR_TIMER);
    Memory.putByte(attributes + IbvQpAttr.RNR_RETRY, options.receiverNotReadyRetries());
    Memory.putByte(attributes + IbvQpAttr.RETRY_CNT, CmParameters.TRANSPORT_RETRIES);
    Memory.putByte(attributes + IbvQpAttr.TIMEOUT, ackTimeoutExponent(options.ackTimeout()));
    // With 0 the route's own stay, which at the accepting end are the other end's.
    long path = attributes + IbvQpAttr.AH_ATTR;
    if (options.trafficClass() != 0) {
      Memory.putByte(path + IbvAhAttr.GRH__TRAFFIC_CLASS, options.trafficClass());
    }
    if (options.serviceLevel() != 0) {
      Memory.putByte(path + IbvAhAttr.SL, options.serviceLevel());
    }
  }

  private void putPath(long path, LocalPort port, QueuePairAddress peer) {
    Memory.putShort(path + IbvAhAttr.DLID, (short) peer.lid());
    Memory.putByte(path + IbvAhAttr.PORT_NUM, port.number());
    // Within an InfiniBand subnet the LID is enough, and packets are shorter without a GID.
    boolean sameSubnet = peer.gid().low() == 0 || peer.gid().high() == port.address().gid().high();
    if (!card.isInfiniBand() || !sameSubnet) {
      Memory.putByte(path + IbvAhAttr.IS_GLOBAL, 1);
      Memory.putGid(path + IbvAhAttr.GRH__DGID, peer.gid());
      Memory.putByte(path + IbvAhAttr.GRH__SGID_INDEX, port.gidIndex());
      Memory.putByte(path + IbvAhAttr.GRH__HOP_LIMIT, HOP_LIMIT);
    }
  }

  private int modify(long attributes, int mask) {
    return Call.IBV_MODIFY_QP.attempt(qp, attributes, mask);
  }

  private static long attributes(Scratch scratch, int state) {
    long attributes = scratch.allocate(IbvQpAttr.SIZE);
    Memory.putInt(attributes + IbvQpAttr.QP_STATE, state);
    return attributes;
  }
}
