package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.EVENT_QP_FATAL;
import static dev.verbena.harness.cards.Abi.LOCAL_WRITE;
import static dev.verbena.harness.cards.Abi.QPS_ERR;
import static dev.verbena.harness.cards.Abi.QPS_RTS;
import static dev.verbena.harness.cards.Abi.REMOTE_WRITE;
import static dev.verbena.harness.cards.Abi.WC_LOC_PROT_ERR;
import static dev.verbena.harness.cards.Abi.WC_MW_BIND_ERR;
import static dev.verbena.harness.cards.Abi.WC_REM_ACCESS_ERR;
import static dev.verbena.harness.cards.Abi.WC_REM_INV_REQ_ERR;
import static dev.verbena.harness.cards.Abi.WC_REM_OP_ERR;
import static dev.verbena.harness.cards.Abi.WC_RETRY_EXC_ERR;
import static dev.verbena.harness.cards.Abi.WC_RNR_RETRY_EXC_ERR;
import static dev.verbena.harness.cards.Abi.WC_SUCCESS;
import static dev.verbena.harness.cards.Abi.WC_WR_FLUSH_ERR;
import static dev.verbena.harness.cards.Abi.WR;
import static dev.verbena.harness.cards.Abi.WR_BIND_MW;
import static dev.verbena.harness.cards.Abi.WR_READ;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Works off a send queue, during the post or as soon as the peer allows. */
final class Requester {
  private static final int WAIT = -1;
  private static final int RETRY_FOR_EVER = 7;
  private static final long RNR_DELAY_NS = 1_280_000;

  private Requester() {}

  static void run(Qp qp) {
    qp.fabric.waiting.remove(qp);
    while (qp.state == QPS_RTS && !qp.pending.isEmpty()) {
      Request request = qp.pending.element();
      int status = execute(qp, request);
      if (status == WAIT) {
        qp.fabric.waiting.add(qp);
        return;
      }
      finish(qp, request, status);
    }
    if (qp.state == QPS_ERR) {
      qp.flush();
    }
  }

  private static void finish(Qp qp, Request request, int status) {
    boolean refused =
        status == WC_REM_ACCESS_ERR || status == WC_REM_INV_REQ_ERR || status == WC_REM_OP_ERR;
    if (refused && qp.card.isIwarp()) {
      // A send or a write is complete once TCP has it. The refusal comes later, and ends the
      // stream.
      qp.completeSend(request.fetches() ? WC_WR_FLUSH_ERR : WC_SUCCESS);
      qp.fail(EVENT_QP_FATAL);
      return;
    }
    qp.completeSend(status);
    if (status != WC_SUCCESS) {
      qp.fail();
    }
  }

  private static int execute(Qp qp, Request request) {
    if (request.opcode == WR_BIND_MW) {
      Key window = Resource.at(WR.get(request.address(), "mw"), Key.class);
      return window.bind(qp, request.address()) ? WC_SUCCESS : WC_MW_BIND_ERR;
    }
    List<MemorySegment> memory =
        request.inline != null
            ? List.of(MemorySegment.ofArray(request.inline))
            : Piece.reach(qp, request.pieces, accessFor(qp, request));
    if (memory == null) {
      return WC_LOC_PROT_ERR;
    } else if (request.route != null) {
      return Responder.deliverDatagram(qp, request, request.route, Piece.gather(memory));
    }
    Qp peer = qp.fabric.queuePairs.get(qp.attribute("dest_qp_num"));
    if (qp.awaitsFirstMessage) {
      return WAIT;
    } else if (peer == null || !answers(peer, qp)) {
      long tries = qp.attribute("retry_cnt") + 1L;
      return qp.card.isIwarp()
          ? WAIT
          : await(qp, request, (tries * 4096) << qp.attribute("timeout"), WC_RETRY_EXC_ERR);
    } else if (request.needsReceive() && peer.receives.isEmpty() && !qp.card.isIwarp()) {
      int retries = qp.attribute("rnr_retry");
      return retries == RETRY_FOR_EVER
          ? WAIT
          : await(qp, request, retries * RNR_DELAY_NS, WC_RNR_RETRY_EXC_ERR);
    }
    int status = Responder.serve(peer, request, memory);
    if (peer.awaitsFirstMessage) {
      peer.awaitsFirstMessage = false;
      later(0, peer.fabric::resume);
    }
    return status;
  }

  private static int accessFor(Qp qp, Request request) {
    if (request.opcode == WR_READ && qp.card.isIwarp()) {
      request.pieces.forEach(piece -> qp.fabric.note("read_sink_key", piece.key()));
      return LOCAL_WRITE | REMOTE_WRITE;
    }
    return request.fetches() ? LOCAL_WRITE : 0;
  }

  private static boolean answers(Qp peer, Qp qp) {
    return !qp.fabric.linkDown
        && peer.isReady()
        && peer.attribute("dest_qp_num") == qp.number
        && peer.attribute("rq_psn") == qp.attribute("sq_psn")
        && (qp.route == null || qp.route.leadsTo(peer.card));
  }

  private static int await(Qp qp, Request request, long timeoutNs, int failure) {
    if (!request.timed) {
      request.timed = true;
      later(
          timeoutNs,
          () -> {
            if (qp.pending.peek() == request) {
              finish(qp, request, failure);
            }
          });
    }
    return WAIT;
  }

  private static void later(long delayNs, Runnable step) {
    CompletableFuture.delayedExecutor(delayNs, TimeUnit.NANOSECONDS, Runnable::run)
        .execute(() -> Fabric.locked(step));
  }
}
