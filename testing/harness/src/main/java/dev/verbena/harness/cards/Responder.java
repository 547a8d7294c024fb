package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.EVENT_QP_ACCESS_ERR;
import static dev.verbena.harness.cards.Abi.EVENT_QP_FATAL;
import static dev.verbena.harness.cards.Abi.EVENT_QP_REQ_ERR;
import static dev.verbena.harness.cards.Abi.LOCAL_WRITE;
import static dev.verbena.harness.cards.Abi.REMOTE_ATOMIC;
import static dev.verbena.harness.cards.Abi.REMOTE_READ;
import static dev.verbena.harness.cards.Abi.REMOTE_WRITE;
import static dev.verbena.harness.cards.Abi.SEND_SOLICITED;
import static dev.verbena.harness.cards.Abi.WC_GRH;
import static dev.verbena.harness.cards.Abi.WC_LOC_LEN_ERR;
import static dev.verbena.harness.cards.Abi.WC_LOC_PROT_ERR;
import static dev.verbena.harness.cards.Abi.WC_RECV;
import static dev.verbena.harness.cards.Abi.WC_RECV_RDMA_WITH_IMM;
import static dev.verbena.harness.cards.Abi.WC_REM_ACCESS_ERR;
import static dev.verbena.harness.cards.Abi.WC_REM_INV_REQ_ERR;
import static dev.verbena.harness.cards.Abi.WC_REM_OP_ERR;
import static dev.verbena.harness.cards.Abi.WC_SUCCESS;
import static dev.verbena.harness.cards.Abi.WC_WITH_IMM;
import static dev.verbena.harness.cards.Abi.WC_WITH_INV;
import static dev.verbena.harness.cards.Abi.WR_ATOMIC;
import static dev.verbena.harness.cards.Abi.WR_FETCH_AND_ADD;
import static dev.verbena.harness.cards.Abi.WR_RDMA;
import static dev.verbena.harness.cards.Abi.WR_SEND_WITH_INV;
import static dev.verbena.harness.cards.Abi.WR_UD;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** What a queue pair does with a peer's request. It returns the status that the peer gets. */
final class Responder {
  private static final int SCATTER_BYTES = 32;
  private static final int HEADER_BYTES = 40;
  private static final int GROUP_QUEUE_PAIR = 0xff_ffff;

  private Responder() {}

  /** Serves a request whose local memory is given. */
  static int serve(Qp qp, Request request, List<MemorySegment> theirs) {
    if (request.needsReceive() && qp.receives.isEmpty()) {
      return refuse(qp, EVENT_QP_FATAL, WC_REM_OP_ERR);
    } else if (!request.fetches() && !request.isWrite()) {
      return receive(qp, request, Piece.gather(theirs));
    }
    Struct part = request.isAtomic() ? WR_ATOMIC : WR_RDMA;
    int access =
        request.isAtomic() ? REMOTE_ATOMIC : request.isWrite() ? REMOTE_WRITE : REMOTE_READ;
    long address = request.get(part, "remote_addr");
    long length = Piece.total(request.pieces);
    if ((qp.attribute("qp_access_flags") & access) == 0
        || (request.isAtomic() && address % 8 != 0)) {
      return refuse(qp, EVENT_QP_REQ_ERR, WC_REM_INV_REQ_ERR);
    }
    MemorySegment ours =
        length == 0
            ? MemorySegment.NULL
            : Key.reach(qp, (int) request.get(part, "rkey"), address, length, access);
    if (ours == null) {
      return refuse(qp, EVENT_QP_ACCESS_ERR, WC_REM_ACCESS_ERR);
    } else if (request.isWrite()) {
      if (length == 0) {
        qp.fabric.note("empty_write", qp.number);
      }
      Piece.scatter(Piece.gather(theirs), List.of(ours));
    } else {
      Piece.scatter(ours.toArray(JAVA_BYTE), theirs);
    }
    if (request.isAtomic()) {
      long found = ours.get(JAVA_LONG_UNALIGNED, 0);
      long operand = request.get(part, "compare_add");
      ours.set(
          JAVA_LONG_UNALIGNED,
          0,
          request.opcode == WR_FETCH_AND_ADD
              ? found + operand
              : found == operand ? request.get(part, "swap") : found);
    } else if (request.hasImmediate()) {
      qp.completeReceive(
          success(qp, qp.receives.take(), request, WC_RECV_RDMA_WITH_IMM, (int) length));
    }
    return WC_SUCCESS;
  }

  static int deliverDatagram(Qp sender, Request request, Route route, byte[] data) {
    Refusal.violationUnless(data.length <= 128 << Card.MTU_CODE, "a datagram beyond the MTU");
    long number = request.get(WR_UD, "remote_qpn");
    boolean infiniBand = sender.card.isInfiniBand();
    boolean global = route.global() && !(infiniBand && sender.fabric.omitsRouteHeaders);
    for (Qp qp : List.copyOf(sender.fabric.queuePairs.values())) {
      boolean addressed =
          number == GROUP_QUEUE_PAIR
              ? qp.groups.contains(HexFormat.of().formatHex(route.gid()))
              : number == qp.number && route.leadsTo(qp.card);
      if (addressed
          && qp.datagrams
          && qp.isReady()
          && !qp.receives.isEmpty()
          && qp.attribute("qkey") == request.get(WR_UD, "remote_qkey")) {
        // Without a header its 40 bytes are undefined.
        byte[] whole =
            Arrays.copyOf(
                global
                    ? route.header(infiniBand)
                    : "?".repeat(HEADER_BYTES).getBytes(StandardCharsets.US_ASCII),
                HEADER_BYTES + data.length);
        System.arraycopy(data, 0, whole, HEADER_BYTES, data.length);
        Rq.Receive receive = qp.receives.take();
        if (place(qp, receive, whole) == WC_SUCCESS) {
          Cq.Entry entry = success(qp, receive, request, WC_RECV, whole.length);
          entry.fields.merge("wc_flags", global ? WC_GRH : 0, Integer::sum);
          entry.fields.putAll(
              Map.of(
                  "src_qp", sender.number, "slid", sender.card.lid(), "sl", route.serviceLevel()));
          qp.completeReceive(entry);
        }
      }
    }
    return WC_SUCCESS;
  }

  private static int receive(Qp qp, Request request, byte[] data) {
    if (request.opcode == WR_SEND_WITH_INV && !Key.invalidate(qp, request.tag())) {
      return refuse(qp, EVENT_QP_REQ_ERR, WC_REM_INV_REQ_ERR);
    }
    Rq.Receive receive = qp.receives.take();
    Cq.Entry entry = success(qp, receive, request, WC_RECV, data.length);
    if (qp.scattersToCompletion
        && data.length <= Math.min(SCATTER_BYTES, Piece.total(receive.pieces()))) {
      entry.onPoll = () -> copyAtPoll(qp, receive, data);
    } else {
      int status = place(qp, receive, data);
      if (status != WC_SUCCESS) {
        return status;
      }
    }
    qp.completeReceive(entry);
    return WC_SUCCESS;
  }

  /** The provider copies to the posted addresses, and nothing checks a key. */
  private static void copyAtPoll(Qp qp, Rq.Receive receive, byte[] data) {
    if (data.length == 0
        || receive.pieces().stream()
            .allMatch(piece -> Key.isRegistered(qp.card, piece.address(), piece.length()))) {
      Piece.scatter(data, receive.pieces().stream().map(Piece::unchecked).toList());
    } else {
      qp.fabric.violated(
          new IllegalStateException(
              "the poll copied a message to an address outside every open region"));
    }
  }

  /** Fills a receive, or fails it and its queue pair. */
  private static int place(Qp qp, Rq.Receive receive, byte[] data) {
    boolean fits = data.length <= Piece.total(receive.pieces());
    List<MemorySegment> memory = Piece.reach(qp, receive.pieces(), LOCAL_WRITE);
    if (fits && memory != null) {
      Piece.scatter(data, memory);
      return WC_SUCCESS;
    }
    qp.completeReceive(new Cq.Entry(qp, receive.id(), fits ? WC_LOC_PROT_ERR : WC_LOC_LEN_ERR));
    stop(qp);
    return fits ? WC_REM_OP_ERR : WC_REM_INV_REQ_ERR;
  }

  private static Cq.Entry success(
      Qp qp, Rq.Receive receive, Request request, int opcode, int length) {
    Cq.Entry entry = new Cq.Entry(qp, receive.id(), WC_SUCCESS);
    int flags =
        request.hasImmediate() ? WC_WITH_IMM : request.opcode == WR_SEND_WITH_INV ? WC_WITH_INV : 0;
    entry.fields.putAll(
        Map.of("opcode", opcode, "byte_len", length, "imm_data", request.tag(), "wc_flags", flags));
    entry.solicited = request.has(SEND_SOLICITED);
    return entry;
  }

  private static int refuse(Qp qp, int event, int status) {
    qp.pd.context.raise(event, qp);
    stop(qp);
    return status;
  }

  /** On iWARP the requester ends the stream, once it has finished the request. */
  private static void stop(Qp qp) {
    qp.stream = null;
    qp.fail();
  }
}
