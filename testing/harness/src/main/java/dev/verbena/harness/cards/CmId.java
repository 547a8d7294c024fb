package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.CM_ADDR_ERROR;
import static dev.verbena.harness.cards.Abi.CM_ADDR_RESOLVED;
import static dev.verbena.harness.cards.Abi.CM_CONNECT_REQUEST;
import static dev.verbena.harness.cards.Abi.CM_CONNECT_RESPONSE;
import static dev.verbena.harness.cards.Abi.CM_DISCONNECTED;
import static dev.verbena.harness.cards.Abi.CM_ESTABLISHED;
import static dev.verbena.harness.cards.Abi.CM_ID;
import static dev.verbena.harness.cards.Abi.CM_MULTICAST_JOIN;
import static dev.verbena.harness.cards.Abi.CM_REJECTED;
import static dev.verbena.harness.cards.Abi.CM_ROUTE_RESOLVED;
import static dev.verbena.harness.cards.Abi.CM_UNREACHABLE;
import static dev.verbena.harness.cards.Abi.CONN_PARAM;
import static dev.verbena.harness.cards.Abi.ECONNREFUSED;
import static dev.verbena.harness.cards.Abi.ECONNRESET;
import static dev.verbena.harness.cards.Abi.EHOSTUNREACH;
import static dev.verbena.harness.cards.Abi.EINVAL;
import static dev.verbena.harness.cards.Abi.JOIN_ATTR;
import static dev.verbena.harness.cards.Abi.PS_UDP;
import static dev.verbena.harness.cards.Abi.QPS_INIT;
import static dev.verbena.harness.cards.Abi.QPS_RTR;
import static dev.verbena.harness.cards.Abi.QPS_RTS;
import static dev.verbena.harness.cards.Abi.QP_ACCESS_FLAGS;
import static dev.verbena.harness.cards.Abi.QP_ATTR;
import static dev.verbena.harness.cards.Abi.QP_PKEY_INDEX;
import static dev.verbena.harness.cards.Abi.QP_PORT;
import static dev.verbena.harness.cards.Abi.QP_STATE;
import static dev.verbena.harness.cards.Abi.REMOTE_ATOMIC;
import static dev.verbena.harness.cards.Abi.REMOTE_READ;
import static dev.verbena.harness.cards.Abi.REMOTE_WRITE;
import static dev.verbena.harness.cards.Abi.UD_PARAM;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An id of the connection manager, and its handshake with another: see rdma_cm(7). */
final class CmId extends Resource {
  private enum Stage {
    IDLE,
    LISTENING,
    REQUESTED,
    OFFERED,
    ANSWERED,
    ESTABLISHED,
    OVER
  }

  // InfiniBand's reasons for a rejection, and its answer to a lookup of nobody.
  private static final int TIMEOUT = 4;
  private static final int INVALID_SERVICE_ID = 8;
  private static final int CONSUMER_REJECT = 28;
  private static final int UNSUPPORTED_SERVICE = 1;
  private static final int IP_QUEUE_KEY = 0x0123_4567;

  final CmAddress where;
  private final CmChannel channel;
  private Stage stage = Stage.IDLE;
  private @Nullable CmId peer;
  private int queuePair;
  private int peersQueuePair;

  CmId(CmChannel channel, int portSpace) {
    super(channel.fabric, CM_ID.size(), 0, channel);
    this.channel = channel;
    where = new CmAddress(this, portSpace);
  }

  void listen() {
    stage = Stage.LISTENING;
    fabric.note("listen", where.local().getPort());
  }

  void resolveAddress(long sockaddr) {
    boolean found = where.resolve(CmAddress.read(sockaddr));
    raise(found ? CM_ADDR_RESOLVED : CM_ADDR_ERROR, found ? 0 : -EHOSTUNREACH);
  }

  void resolveRoute() {
    where.resolveRoute();
    raise(CM_ROUTE_RESOLVED, 0);
  }

  void join(long request) {
    long answer = raise(CM_MULTICAST_JOIN, 0);
    where.describeGroup(
        UD_PARAM.field(answer, "ah_attr"),
        CmAddress.read(JOIN_ATTR.get(request, "addr")).getAddress());
  }

  void connect(long parameters) {
    Refusal.violationUnless(
        stage == Stage.IDLE && CM_ID.get(address, "path_rec") != 0, "a connect with no route");
    queuePair = CONN_PARAM.getInt(parameters, "qp_num");
    CmId listener =
        fabric.bound.stream()
            .filter(
                each ->
                    each.stage == Stage.LISTENING
                        && each.where.covers(where.portSpace, where.remote()))
            .findFirst()
            .orElse(null);
    if (listener == null) {
      stage = Stage.OVER;
      raise(
          isLookup() ? CM_UNREACHABLE : CM_REJECTED,
          isLookup() ? UNSUPPORTED_SERVICE : isIwarp() ? -ECONNREFUSED : INVALID_SERVICE_ID);
      return;
    }
    CmId newcomer = new CmId(listener.channel, where.portSpace);
    newcomer.where.setLocal(where.remote());
    newcomer.where.setRemote(where.local());
    newcomer.where.trafficClass = where.trafficClass;
    newcomer.stage = Stage.OFFERED;
    newcomer.peersQueuePair = queuePair;
    newcomer.peer = this;
    peer = newcomer;
    stage = Stage.REQUESTED;
    pass(parameters, listener.channel.raise(newcomer, listener, CM_CONNECT_REQUEST, 0), 56);
  }

  void accept(long parameters) {
    CmId client = offerer();
    queuePair = CONN_PARAM.getInt(parameters, "qp_num");
    client.peersQueuePair = queuePair;
    if (isLookup()) {
      long answer = client.raise(CM_ESTABLISHED, 0);
      client.where.describePath(UD_PARAM.field(answer, "ah_attr"));
      UD_PARAM.set(answer, "qp_num", queuePair);
      UD_PARAM.set(answer, "qkey", IP_QUEUE_KEY);
      part();
    } else if (isIwarp()) {
      Qp own = fabric.queuePairs.get(queuePair);
      Qp theirs = fabric.queuePairs.get(peersQueuePair);
      if (own == null || theirs == null) {
        throw new Refusal(EINVAL);
      }
      own.connect(this, theirs, true);
      theirs.connect(client, own, false);
      stage = Stage.ESTABLISHED;
      client.stage = Stage.ESTABLISHED;
      pass(parameters, client.raise(CM_ESTABLISHED, 0), 0);
      raise(CM_ESTABLISHED, 0);
    } else {
      stage = Stage.ANSWERED;
      client.stage = Stage.ANSWERED;
      pass(parameters, client.raise(CM_CONNECT_RESPONSE, 0), 196);
    }
  }

  void establish() {
    if (stage != Stage.ANSWERED || peer == null) {
      throw new Refusal(EINVAL);
    }
    stage = Stage.ESTABLISHED;
    peer.stage = Stage.ESTABLISHED;
    peer.raise(CM_ESTABLISHED, 0);
  }

  void reject(long data, int length) {
    passData(
        data, length, offerer().raise(CM_REJECTED, isIwarp() ? -ECONNRESET : CONSUMER_REJECT), 148);
    part();
  }

  void disconnect() {
    CmId other = peer;
    if (stage == Stage.ESTABLISHED && other != null) {
      part();
      for (CmId end : List.of(this, other)) {
        Qp qp = fabric.queuePairs.get(end.queuePair);
        if (isIwarp() && qp != null) {
          qp.fail();
        }
        end.raise(CM_DISCONNECTED, 0);
      }
    }
  }

  /** Answers rdma_init_qp_attr, and returns the mask. */
  int describeState(long attributes) {
    int state = QP_ATTR.getInt(attributes, "qp_state");
    Native.at(attributes, QP_ATTR.size()).fill((byte) 0);
    QP_ATTR.set(attributes, "qp_state", state);
    QP_ATTR.set(attributes, "port_num", 1);
    if (isLookup()) {
      QP_ATTR.set(attributes, "qkey", IP_QUEUE_KEY);
      return QP_STATE | Qp.UD_INIT;
    }
    Refusal.unless(peer != null, EINVAL);
    QP_ATTR.set(
        attributes,
        "qp_access_flags",
        REMOTE_READ | REMOTE_WRITE | (isIwarp() ? 0 : REMOTE_ATOMIC));
    if (isIwarp()) {
      return state == QPS_RTS ? 0 : QP_STATE | QP_ACCESS_FLAGS;
    }
    where.describePath(QP_ATTR.field(attributes, "ah_attr"));
    QP_ATTR.set(attributes, "path_mtu", Card.MTU_CODE);
    QP_ATTR.set(attributes, "dest_qp_num", peersQueuePair);
    return QP_STATE
        | switch (state) {
          case QPS_INIT -> QP_PKEY_INDEX | QP_PORT | QP_ACCESS_FLAGS;
          case QPS_RTR -> Qp.RC_RTR;
          default -> Qp.RC_RTS;
        };
  }

  @Override
  void release() {
    if (stage == Stage.ESTABLISHED) {
      disconnect();
    } else if (peer != null) {
      peer.raise(
          CM_REJECTED,
          isIwarp() ? -ECONNRESET : stage == Stage.REQUESTED ? TIMEOUT : CONSUMER_REJECT);
      part();
    }
    where.release();
    channel.dropEventsOf(this);
  }

  private CmId offerer() {
    if (stage != Stage.OFFERED || peer == null) {
      throw new Refusal(EINVAL);
    }
    return peer;
  }

  private void part() {
    for (CmId end : List.of(this, Objects.requireNonNull(peer))) {
      end.stage = Stage.OVER;
      end.peer = null;
    }
  }

  private long raise(int type, int status) {
    return channel.raise(this, this, type, status);
  }

  /** Shows one end's parameters as the other end sees them. */
  private void pass(long from, long to, int room) {
    passData(
        CONN_PARAM.get(from, "private_data"),
        CONN_PARAM.getInt(from, "private_data_len"),
        to,
        room);
    CONN_PARAM.set(to, "initiator_depth", CONN_PARAM.get(from, "responder_resources"));
    CONN_PARAM.set(to, "responder_resources", CONN_PARAM.get(from, "initiator_depth"));
  }

  /** InfiniBand's messages have a fixed size, so the receiver sees all of their room. */
  private void passData(long data, int length, long to, int room) {
    int size = isIwarp() ? length : room;
    Refusal.violationUnless(length <= size, "too much private data");
    long copy = Native.allocate(size);
    Native.write(copy, Native.read(data, length));
    CONN_PARAM.set(to, "private_data", copy);
    CONN_PARAM.set(to, "private_data_len", size);
  }

  private boolean isLookup() {
    return where.portSpace == PS_UDP;
  }

  private boolean isIwarp() {
    return fabric.model == Model.IWARP;
  }
}
