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
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.cli.rds.Stress.Flag;
import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Failures;
import dev.verbena.rds.MapFlag;
import dev.verbena.rds.Mapping;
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
  private final boolean verifies;
  private final boolean traces;
  private final byte[] outgoingEnds;
  private final byte[] incomingEnds;
  private final Rdma rdma = new Rdma();

  // For each slot of this end's requests.
  private final long[] sentAtNs;
  private final Mapping[] lent;

  // For each slot of the peer's: the RDMA fields of its request, and the memory for its operation.
  private final ByteBuffer asked;
  private final Mapping[] local;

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
    verifies = stress.has(Flag.VERIFY);
    traces = stress.has(Flag.TRACE);
    outgoingEnds = StressHeader.between(socket.address(), peer);
    incomingEnds = StressHeader.between(peer, socket.address());
    sentAtNs = new long[stress.depth()];
    int mapped = stress.rdma() > 0 ? stress.depth() : 0;
    asked = ByteBuffer.allocate(mapped * RDMA_BYTES);
    lent = new Mapping[mapped];
    local = new Mapping[mapped];
    for (int i = 0; i < mapped; i++) {
      lent[i] = socket.allocate(stress.transfer(), MapFlag.READ, MapFlag.WRITE);
      local[i] = socket.allocate(stress.transfer());
    }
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
    if (lent.length > 0) {
      byte operation = operation(requestsOut);
      long pattern = pattern(requestsOut);
      out.put(RDMA_OPERATION, operation)
          .putLong(RDMA_PATTERN, pattern)
          .putLong(RDMA_COOKIE, lent[slot].cookie())
          .putInt(RDMA_SIZE, stress.rdma())
          .putInt(RDMA_BUFFERS, stress.buffers());
      fill(lent[slot], operation == READ ? pattern : 0);
      cookie = rdma.cookie(lent[slot].cookie());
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
    if (local.length > 0) {
      out.put(RDMA_OPERATION, asked, slot * RDMA_BYTES, RDMA_BYTES);
    }
    byte operation = out.get(RDMA_OPERATION);
    long cookie = out.getLong(RDMA_COOKIE);
    long offset = out.getLong(RDMA_OFFSET);
    Rdma first = null;
    if (operation == READ) {
      first = rdma.read(cookie, offset, local[slot], 0, stress.transfer()).fenced();
    } else if (operation == WRITE) {
      fill(local[slot], out.getLong(RDMA_PATTERN));
      first = rdma.write(cookie, offset, local[slot], 0, stress.transfer());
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
                && local.length > 0
                && (int) key != 0
                && in.getLong(RDMA_OFFSET) == 0
                && in.getInt(RDMA_SIZE) == stress.rdma()
                && in.getInt(RDMA_BUFFERS) == stress.buffers()),
        "asks for RDMA that was not agreed on");
    if (local.length > 0) {
      int at = slot * RDMA_BYTES - RDMA_OPERATION;
      // The peer has had this slot's last answer, which waited for its read.
      require(
          asked.get(at + RDMA_OPERATION) != READ
              || holds(local[slot], asked.getLong(at + RDMA_PATTERN)),
          "follows an RDMA read that brought the wrong bytes");
      asked.put(at + RDMA_OPERATION, in, RDMA_OPERATION, RDMA_BYTES).putLong(at + RDMA_COOKIE, key);
    }
  }

  private void takeAnswer(int slot) {
    report.answerReceived(System.nanoTime() - sentAtNs[slot]);
    if (lent.length > 0) {
      boolean written = operation(answersIn) == WRITE;
      require(
          !written || holds(lent[slot], pattern(answersIn)),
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

  /**
   * As in rds-tools, the pattern covers the whole words of the first buffer, in the host's order.
   */
  private void fill(Mapping mapping, long pattern) {
    for (int i = 0; verifies && i < stress.rdma() / Long.BYTES; i++) {
      mapping.memory().setAtIndex(JAVA_LONG_UNALIGNED, i, pattern);
    }
  }

  private boolean holds(Mapping mapping, long pattern) {
    long difference = 0;
    for (int i = 0; verifies && i < stress.rdma() / Long.BYTES; i++) {
      difference |= mapping.memory().getAtIndex(JAVA_LONG_UNALIGNED, i) ^ pattern;
    }
    return difference == 0;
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
