package dev.verbena.cli.rds;

import static dev.verbena.cli.rds.StressHeader.ANSWER;
import static dev.verbena.cli.rds.StressHeader.INDEX;
import static dev.verbena.cli.rds.StressHeader.OPERATION;
import static dev.verbena.cli.rds.StressHeader.RDMA_BUFFERS;
import static dev.verbena.cli.rds.StressHeader.RDMA_BYTES;
import static dev.verbena.cli.rds.StressHeader.RDMA_COOKIE;
import static dev.verbena.cli.rds.StressHeader.RDMA_OFFSET;
import static dev.verbena.cli.rds.StressHeader.RDMA_OPERATION;
import static dev.verbena.cli.rds.StressHeader.RDMA_PATTERN;
import static dev.verbena.cli.rds.StressHeader.RDMA_SIZE;
import static dev.verbena.cli.rds.StressHeader.READ;
import static dev.verbena.cli.rds.StressHeader.REQUEST;
import static dev.verbena.cli.rds.StressHeader.RETRY;
import static dev.verbena.cli.rds.StressHeader.SEQUENCE;
import static dev.verbena.cli.rds.StressHeader.WRITE;

import dev.verbena.cli.rds.Stress.Flag;
import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Failures;
import dev.verbena.rds.MapFlag;
import dev.verbena.rds.Rdma;
import dev.verbena.rds.RdsSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The traffic between one socket of {@code rds-stress} and one of the peer's. Each end keeps
 * requests in a ring of slots, and answers the other's in order. With RDMA a request has a cookie,
 * and its receiver reads or writes there before it answers.
 */
final class StressFlow {
  private final Stress stress;
  private final RdsSocket socket;
  private final InetSocketAddress peer;
  private final StressReport report;
  private final long ports;
  private final boolean usesRdma;
  private final int checkedWords;
  private final boolean traces;
  private final byte[] outgoingEnds;
  private final byte[] incomingEnds;
  private final Rdma rdma = new Rdma();

  // For each slot of this end's requests.
  private final long[] sentAtNs;
  private final SlotMemory lent;

  // For each slot of the peer's: the RDMA fields of its request, and the memory for its operation.
  private final ByteBuffer asked;
  private final SlotMemory local;

  private int sent;
  private int received;
  private long requestsOut;
  private long answersIn;
  private long requestsIn;
  private long answersOut;

  StressFlow(Stress stress, RdsSocket socket, InetSocketAddress peer, StressReport report) {
    this.stress = stress;
    this.socket = socket;
    this.peer = peer;
    this.report = report;
    ports = (long) socket.address().getPort() << 16 | peer.getPort();
    usesRdma = stress.rdma() > 0;
    // As in rds-tools, the pattern covers the whole words of the first buffer.
    checkedWords = stress.has(Flag.VERIFY) ? stress.rdma() / Long.BYTES : 0;
    traces = stress.has(Flag.TRACE);
    outgoingEnds = StressHeader.between(socket.address(), peer);
    incomingEnds = StressHeader.between(peer, socket.address());
    sentAtNs = new long[stress.depth()];
    asked = ByteBuffer.allocate(usesRdma ? stress.depth() * RDMA_BYTES : 0);
    lent = new SlotMemory(socket, stress.depth(), stress.transfer(), MapFlag.READ, MapFlag.WRITE);
    local = new SlotMemory(socket, stress.depth(), stress.transfer());
  }

  InetSocketAddress peer() {
    return peer;
  }

  /** Returns whether a request of this end's has no answer yet. */
  boolean isWaiting() {
    return answersIn < requestsOut;
  }

  /** Sends the answers that are owed, and new requests. Returns false if it ran out of room. */
  boolean send(ByteBuffer out, boolean asks) {
    for (; answersOut < requestsIn; answersOut++) {
      if (!answer(out, slot(answersOut))) {
        return false;
      }
    }
    for (; asks && requestsOut - answersIn < stress.depth(); requestsOut++) {
      if (!ask(out, slot(requestsOut))) {
        return false;
      }
    }
    return true;
  }

  /** Checks a message's header, which lies at the start of the buffer, and acts on it. */
  void take(ByteBuffer in, int length, long cookie) {
    require(length >= incomingEnds.length, "has no whole header");
    if (in.get(RETRY) != 0 && in.getInt(SEQUENCE) - received < 0) {
      // rds-tools' --async repeats a message that may have arrived.
      return;
    }
    boolean isRequest = in.get(OPERATION) == REQUEST;
    int slot = slot(isRequest ? requestsIn : answersIn);
    require(
        isRequest
            ? requestsIn - answersOut < stress.depth()
            : in.get(OPERATION) == ANSWER && isWaiting(),
        "was not due");
    require(in.getInt(SEQUENCE) == received && in.getChar(INDEX) == slot, "is out of order");
    require(length == (isRequest ? stress.request() : stress.answer()), "has the wrong length");
    require(StressHeader.hasEnds(in, incomingEnds), "names other sockets");
    if (isRequest) {
      takeRequest(in, slot, cookie);
      requestsIn++;
      report.requestReceived();
    } else {
      takeAnswer(slot);
      answersIn++;
    }
    trace("received", in);
    received++;
  }

  private boolean ask(ByteBuffer out, int slot) {
    start(out, REQUEST, slot, stress.request());
    Rdma cookie = null;
    if (usesRdma) {
      byte operation = operation(requestsOut);
      long pattern = pattern(requestsOut);
      out.put(RDMA_OPERATION, operation)
          .putLong(RDMA_PATTERN, pattern)
          .putLong(RDMA_COOKIE, lent.cookie(slot))
          .putInt(RDMA_SIZE, stress.rdma())
          .putInt(RDMA_BUFFERS, stress.buffers());
      lent.fill(slot, checkedWords, operation == READ ? pattern : 0);
      cookie = rdma.cookie(lent.cookie(slot));
    }
    sentAtNs[slot] = System.nanoTime();
    if (!transmit(out, cookie)) {
      return false;
    }
    report.requestSent(System.nanoTime() - sentAtNs[slot]);
    return true;
  }

  private boolean answer(ByteBuffer out, int slot) {
    start(out, ANSWER, slot, stress.answer());
    if (usesRdma) {
      out.put(RDMA_OPERATION, asked, slot * RDMA_BYTES, RDMA_BYTES);
    }
    byte operation = out.get(RDMA_OPERATION);
    long cookie = out.getLong(RDMA_COOKIE);
    long offset = out.getLong(RDMA_OFFSET);
    Rdma first = null;
    if (operation == READ) {
      first =
          rdma.read(cookie, offset, local.mapping(slot), local.offset(slot), stress.transfer())
              .fenced();
    } else if (operation == WRITE) {
      local.fill(slot, checkedWords, out.getLong(RDMA_PATTERN));
      first =
          rdma.write(cookie, offset, local.mapping(slot), local.offset(slot), stress.transfer());
    }
    if (!transmit(out, first)) {
      return false;
    }
    report.answerSent();
    if (first != null) {
      report.moved(operation == READ);
    }
    return true;
  }

  private void takeRequest(ByteBuffer in, int slot, long cookie) {
    // rds-tools' first requests have no RDMA, and its kernel gives the cookie beside the header.
    long key = cookie != 0 ? cookie : in.getLong(RDMA_COOKIE);
    byte operation = in.get(RDMA_OPERATION);
    require(
        operation == 0
            || ((operation == READ || operation == WRITE)
                && usesRdma
                && (int) key != 0
                && in.getLong(RDMA_OFFSET) == 0
                && in.getInt(RDMA_SIZE) == stress.rdma()
                && in.getInt(RDMA_BUFFERS) == stress.buffers()),
        "asks for RDMA that was not agreed on");
    if (usesRdma) {
      int at = slot * RDMA_BYTES - RDMA_OPERATION;
      // The peer has had this slot's last answer, which waited for its read.
      require(
          asked.get(at + RDMA_OPERATION) != READ
              || local.holds(slot, checkedWords, asked.getLong(at + RDMA_PATTERN)),
          "follows an RDMA read that brought the wrong bytes");
      asked.put(at + RDMA_OPERATION, in, RDMA_OPERATION, RDMA_BYTES).putLong(at + RDMA_COOKIE, key);
    }
  }

  private void takeAnswer(int slot) {
    report.answerReceived(System.nanoTime() - sentAtNs[slot]);
    if (usesRdma) {
      boolean written = operation(answersIn) == WRITE;
      require(
          !written || lent.holds(slot, checkedWords, pattern(answersIn)),
          "follows an RDMA write that brought the wrong bytes");
      report.moved(written);
    }
  }

  private void start(ByteBuffer out, byte operation, int slot, int length) {
    out.clear().put(0, outgoingEnds).limit(length);
    out.putInt(SEQUENCE, sent).putChar(INDEX, (char) slot).put(OPERATION, operation);
  }

  private boolean transmit(ByteBuffer out, @Nullable Rdma with) {
    if (!socket.trySend(out, peer, with)) {
      return false;
    }
    trace("sent", out);
    sent++;
    return true;
  }

  private int slot(long number) {
    return (int) (number % stress.depth());
  }

  private byte operation(long request) {
    return stress.mode() == Stress.READS || (stress.mode() != Stress.WRITES && request % 2 == 0)
        ? READ
        : WRITE;
  }

  private long pattern(long request) {
    return request << 32 | ports;
  }

  private void trace(String verb, ByteBuffer message) {
    if (traces) {
      System.err.printf(
          "port %d %s %s %d of %s%n",
          socket.address().getPort(),
          verb,
          message.get(OPERATION) == REQUEST ? "request" : "answer",
          Integer.toUnsignedLong(message.getInt(SEQUENCE)),
          Addresses.text(peer));
    }
  }

  void require(boolean holds, String fault) {
    if (!holds) {
      throw Failures.corrupt(
          "message %d from %s %s"
              .formatted(Integer.toUnsignedLong(received), Addresses.text(peer), fault));
    }
  }
}
