package dev.verbena.ibverbs.qp;

import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_REMOTE_READ;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_REMOTE_WRITE;
import static dev.verbena.ibverbs.binding.Constants.IBV_QPS_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_QPS_INIT;
import static dev.verbena.ibverbs.binding.Constants.IBV_QPS_RTR;
import static dev.verbena.ibverbs.binding.Constants.IBV_QPS_RTS;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_ACCESS_FLAGS;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_PKEY_INDEX;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_PORT;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_SQ_PSN;
import static dev.verbena.ibverbs.binding.Constants.IBV_QP_STATE;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Scratch;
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

  private final Card card;
  private final long qp;
  private final ConnectionOptions options;

  QueuePairStates(Card card, long qp, ConnectionOptions options) {
    this.card = card;
    this.qp = qp;
    this.options = options;
  }

  /**
   * Returns the exponent of the wait for an acknowledgement, such that all tries fit the timeout. A
   * card may wait up to four times as long as it is told (IBTA volume 1, 9.7.6.1.3), so round down.
   */
  static int ackTimeout(Duration peerTimeout) {
    long units =
        TimeUnit.NANOSECONDS.convert(peerTimeout)
            / (CmParameters.TRANSPORT_RETRIES + 1)
            / ACK_TIMEOUT_UNIT_NS;
    // 0 would mean for ever.
    return Math.clamp(63 - Long.numberOfLeadingZeros(units), 1, 31);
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
      // The mask picks those of these that belong to the state.
      Memory.putByte(attributes + IbvQpAttr.MAX_RD_ATOMIC, agreed.readsOut());
      Memory.putByte(attributes + IbvQpAttr.MAX_DEST_RD_ATOMIC, agreed.readsIn());
      Memory.putByte(attributes + IbvQpAttr.MIN_RNR_TIMER, RNR_TIMER);
      Memory.putByte(attributes + IbvQpAttr.RNR_RETRY, options.receiverNotReadyRetries());
      Memory.putByte(attributes + IbvQpAttr.RETRY_CNT, CmParameters.TRANSPORT_RETRIES);
      Memory.putByte(attributes + IbvQpAttr.TIMEOUT, ackTimeout(options.peerTimeout()));
      return modify(attributes, Memory.getInt(mask));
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
