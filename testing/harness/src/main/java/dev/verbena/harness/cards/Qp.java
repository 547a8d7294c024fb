package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.EINVAL;
import static dev.verbena.harness.cards.Abi.EOPNOTSUPP;
import static dev.verbena.harness.cards.Abi.EVENT_QP_LAST_WQE_REACHED;
import static dev.verbena.harness.cards.Abi.QP;
import static dev.verbena.harness.cards.Abi.QPS_ERR;
import static dev.verbena.harness.cards.Abi.QPS_INIT;
import static dev.verbena.harness.cards.Abi.QPS_RESET;
import static dev.verbena.harness.cards.Abi.QPS_RTR;
import static dev.verbena.harness.cards.Abi.QPS_RTS;
import static dev.verbena.harness.cards.Abi.QPT_UD;
import static dev.verbena.harness.cards.Abi.QP_ACCESS_FLAGS;
import static dev.verbena.harness.cards.Abi.QP_ATTR;
import static dev.verbena.harness.cards.Abi.QP_AV;
import static dev.verbena.harness.cards.Abi.QP_DEST_QPN;
import static dev.verbena.harness.cards.Abi.QP_INIT_ATTR;
import static dev.verbena.harness.cards.Abi.QP_MAX_DEST_RD_ATOMIC;
import static dev.verbena.harness.cards.Abi.QP_MAX_RD_ATOMIC;
import static dev.verbena.harness.cards.Abi.QP_MIN_RNR_TIMER;
import static dev.verbena.harness.cards.Abi.QP_PATH_MTU;
import static dev.verbena.harness.cards.Abi.QP_PKEY_INDEX;
import static dev.verbena.harness.cards.Abi.QP_PORT;
import static dev.verbena.harness.cards.Abi.QP_QKEY;
import static dev.verbena.harness.cards.Abi.QP_RETRY_CNT;
import static dev.verbena.harness.cards.Abi.QP_RNR_RETRY;
import static dev.verbena.harness.cards.Abi.QP_RQ_PSN;
import static dev.verbena.harness.cards.Abi.QP_SQ_PSN;
import static dev.verbena.harness.cards.Abi.QP_STATE;
import static dev.verbena.harness.cards.Abi.QP_TIMEOUT;
import static dev.verbena.harness.cards.Abi.SEND_SIGNALED;
import static dev.verbena.harness.cards.Abi.WC_SUCCESS;
import static dev.verbena.harness.cards.Abi.WC_WR_FLUSH_ERR;
import static dev.verbena.harness.cards.Abi.WR;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A queue pair: its states, as ibv_modify_qp(3) gives them, and its two queues. */
final class Qp extends Resource {
  private static final int RC_INIT = QP_PKEY_INDEX | QP_PORT | QP_ACCESS_FLAGS;
  static final int UD_INIT = QP_PKEY_INDEX | QP_PORT | QP_QKEY;
  static final int RC_RTR =
      QP_AV | QP_PATH_MTU | QP_DEST_QPN | QP_RQ_PSN | QP_MAX_DEST_RD_ATOMIC | QP_MIN_RNR_TIMER;
  static final int RC_RTS = QP_SQ_PSN | QP_TIMEOUT | QP_RETRY_CNT | QP_RNR_RETRY | QP_MAX_RD_ATOMIC;
  private static final Map<Integer, String> FIELDS =
      Map.of(
          QP_ACCESS_FLAGS,
          "qp_access_flags",
          QP_QKEY,
          "qkey",
          QP_DEST_QPN,
          "dest_qp_num",
          QP_RQ_PSN,
          "rq_psn",
          QP_SQ_PSN,
          "sq_psn",
          QP_TIMEOUT,
          "timeout",
          QP_RETRY_CNT,
          "retry_cnt",
          QP_RNR_RETRY,
          "rnr_retry",
          QP_MAX_RD_ATOMIC,
          "max_rd_atomic",
          QP_MAX_DEST_RD_ATOMIC,
          "max_dest_rd_atomic");
  private static int nextNumber = 0x100;

  final Context.Pd pd;
  final Card card;
  final int number = nextNumber++;
  final boolean datagrams;
  final boolean scattersToCompletion;
  final Rq receives;
  final Deque<Request> pending = new ArrayDeque<>();
  final Set<String> groups = new HashSet<>();
  int state = QPS_RESET;
  @Nullable Route route;

  /** On iWARP: the connection's id, and whether the other end has yet to send first. */
  @Nullable CmId stream;

  boolean awaitsFirstMessage;

  private final Map<String, Integer> attributes = new HashMap<>();
  private final Cq sendCq;
  private final Cq receiveCq;
  private final boolean sharesReceives;
  private final int sendDepth;
  private final int maxPieces;
  private final int maxInline;
  private int sendsUsed;
  private int unsignalled;

  private Qp(Context.Pd pd, long init, Rq receives, boolean scatter) {
    super(
        pd.fabric,
        QP.size(),
        pd.context.card.model.sendQueueBytes(
            QP_INIT_ATTR.getInt(init, "max_send_wr"),
            QP_INIT_ATTR.getInt(init, "max_send_sge"),
            QP_INIT_ATTR.getInt(init, "max_inline_data")),
        pd,
        receives);
    this.pd = pd;
    this.receives = receives;
    card = pd.context.card;
    datagrams = QP_INIT_ATTR.get(init, "qp_type") == QPT_UD;
    scattersToCompletion = scatter && !datagrams && card.model.isConnectX();
    sendCq = at(QP_INIT_ATTR.get(init, "send_cq"), Cq.class);
    receiveCq = at(QP_INIT_ATTR.get(init, "recv_cq"), Cq.class);
    use(sendCq);
    use(receiveCq);
    sharesReceives = QP_INIT_ATTR.get(init, "srq") != 0;
    sendDepth = QP_INIT_ATTR.getInt(init, "max_send_wr");
    maxPieces = QP_INIT_ATTR.getInt(init, "max_send_sge");
    maxInline = QP_INIT_ATTR.getInt(init, "max_inline_data");
    QP.set(address, "qp_num", number);
    fabric.queuePairs.put(number, this);
  }

  static Qp create(Context.Pd pd, long init, boolean scatter) {
    boolean datagrams = QP_INIT_ATTR.get(init, "qp_type") == QPT_UD;
    Refusal.unless(pd.fabric.model != (datagrams ? Model.IWARP : Model.EFA), EOPNOTSUPP);
    long shared = QP_INIT_ATTR.get(init, "srq");
    if (shared != 0) {
      return new Qp(pd, init, at(shared, Rq.class), scatter);
    }
    Rq own =
        new Rq(
            pd,
            QP_INIT_ATTR.getInt(init, "max_recv_wr"),
            QP_INIT_ATTR.getInt(init, "max_recv_sge"));
    try {
      return new Qp(pd, init, own, scatter);
    } catch (Refusal e) {
      own.destroy();
      throw e;
    }
  }

  int attribute(String name) {
    return attributes.getOrDefault(name, 0);
  }

  boolean isReady() {
    return state == QPS_RTR || state == QPS_RTS;
  }

  void modify(long values, int mask) {
    int next = (mask & QP_STATE) != 0 ? QP_ATTR.getInt(values, "qp_state") : state;
    if (next == QPS_ERR) {
      fail();
      return;
    }
    Refusal.unless(state != QPS_ERR, EINVAL);
    if (!card.isIwarp()) {
      checkStep(next, mask & ~QP_STATE);
    }
    if ((mask & QP_AV) != 0) {
      route = Route.read(card, QP_ATTR.field(values, "ah_attr"));
      long mtu = QP_ATTR.get(values, "path_mtu");
      Refusal.unless(mtu >= 1 && mtu <= Card.MTU_CODE, EINVAL);
    }
    FIELDS.forEach(
        (bit, name) -> {
          if ((mask & bit) != 0) {
            attributes.put(name, QP_ATTR.getInt(values, name));
          }
        });
    Refusal.unless(
        Math.max(attribute("max_rd_atomic"), attribute("max_dest_rd_atomic"))
            <= Card.READS_IN_FLIGHT,
        EINVAL);
    if ((mask & QP_TIMEOUT) != 0) {
      fabric.note("timeout", attribute("timeout"));
    }
    state = next;
    fabric.resume();
  }

  /** Joins it to an iWARP connection, as the driver does. */
  void connect(CmId id, Qp peer, boolean accepted) {
    stream = id;
    awaitsFirstMessage = accepted;
    attributes.put("dest_qp_num", peer.number);
    state = state == QPS_ERR ? state : QPS_RTS;
  }

  void postSend(long first) {
    Refusal.violationUnless(
        state == QPS_RTS || state == QPS_ERR, "a send before the queue pair was ready");
    for (long request = first; request != 0; request = WR.get(request, "next")) {
      Refusal.violationUnless(sendsUsed++ < sendDepth, "a send queue overflowed");
      pending.add(new Request(this, request, maxPieces, maxInline));
    }
    Requester.run(this);
  }

  void postReceive(long first) {
    Refusal.violationUnless(
        state != QPS_RESET && !sharesReceives, "a receive that the queue pair cannot take");
    receives.post(first);
    if (state == QPS_ERR) {
      flush();
    }
  }

  /**
   * Finishes the oldest request. An unsignalled one keeps its place until a later one is polled.
   */
  void completeSend(int status) {
    Request request = pending.remove();
    unsignalled++;
    if (status != WC_SUCCESS || request.has(SEND_SIGNALED)) {
      int freed = unsignalled;
      unsignalled = 0;
      Cq.Entry entry = new Cq.Entry(this, request.id, status);
      entry.onPoll = () -> sendsUsed -= freed;
      sendCq.add(entry);
    }
  }

  void completeReceive(Cq.Entry entry) {
    Runnable copy = entry.onPoll;
    entry.onPoll =
        () -> {
          receives.polled();
          copy.run();
        };
    receiveCq.add(entry);
  }

  /** Stops it, and flushes its queues. */
  void fail() {
    boolean first = state != QPS_ERR;
    state = QPS_ERR;
    flush();
    if (first && sharesReceives) {
      pd.context.raise(EVENT_QP_LAST_WQE_REACHED, this);
    }
    if (first && stream != null) {
      stream.disconnect();
    }
  }

  /** As {@link #fail}, with the event that says why. */
  void fail(int event) {
    pd.context.raise(event, this);
    fail();
  }

  void flush() {
    fabric.waiting.remove(this);
    while (!pending.isEmpty()) {
      completeSend(WC_WR_FLUSH_ERR);
    }
    while (!sharesReceives && !receives.isEmpty()) {
      completeReceive(new Cq.Entry(this, receives.take().id(), WC_WR_FLUSH_ERR));
    }
  }

  @Override
  void release() {
    Refusal.violationUnless(groups.isEmpty(), "destroying a queue pair that is in a group");
    state = QPS_ERR;
    pending.clear();
    fabric.waiting.remove(this);
    fabric.queuePairs.remove(number);
    sendCq.forget(this);
    receiveCq.forget(this);
    pd.context.dropEventsOf(this);
    if (!sharesReceives) {
      stopUsing(receives);
      receives.destroy();
    }
  }

  private void checkStep(int next, int mask) {
    int needed =
        switch (next) {
          case QPS_INIT -> datagrams ? UD_INIT : RC_INIT;
          case QPS_RTR -> datagrams ? 0 : RC_RTR;
          default -> datagrams ? QP_SQ_PSN : RC_RTS;
        };
    boolean again = state == QPS_INIT && next == QPS_INIT;
    Refusal.violationUnless(
        again ? (mask & ~needed) == 0 : next == state + 1 && mask == needed,
        "the step from state %d to %d with the attributes 0x%x".formatted(state, next, mask));
  }
}
