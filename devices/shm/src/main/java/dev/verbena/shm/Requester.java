package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Counter;
import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.Counters;
import dev.verbena.core.spi.Pieces;
import dev.verbena.core.spi.SendBurst;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.soft.SendQueue;
import dev.verbena.soft.SendSlot;
import dev.verbena.soft.Transfers;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Runs this end's send queue, each request by the fastest way open to it.
 *
 * <p>The ring keeps its requests in order. A direct access would overtake them, so it waits until
 * the peer has acknowledged the whole ring.
 */
final class Requester {
  /** What came of one step of a request. */
  private enum Step {
    /** Part of it was done. */
    PART,
    /** All of it is done or in the ring. */
    ALL,
    /** It must wait for the peer to consume the ring. */
    WAIT,
    /** Its local memory is gone. */
    GONE
  }

  private final SendQueue queue;
  private final SendArea peer;
  private final MemorySegment area;
  private final long base;
  private final RingWriter ring;
  private final Doorbell doorbell;
  private final DirectAccess direct;
  private final Grants grants;
  private final Counters counters;
  private final Answers answers = new Answers();
  private final int maxBody;
  private long lastMessageEnd;
  private boolean waiting;
  private boolean conversing;

  Requester(
      ShmConnection connection,
      SendArea own,
      SendArea peer,
      Doorbell doorbell,
      DirectAccess direct,
      Grants grants) {
    queue = connection.sends();
    counters = connection.counters();
    this.peer = peer;
    this.doorbell = doorbell;
    this.direct = direct;
    this.grants = grants;
    area = own.memory;
    base = own.base;
    ring = new RingWriter(own);
    maxBody = Records.maxBody(own.ringSize());
  }

  /** The two common cases, with no copy of the request: a small send, and a direct access. */
  boolean startAtOnce(SendRequest request) {
    return request.operation() == Operation.SEND ? sendAtOnce(request) : accessAtOnce(request);
  }

  /**
   * Writes a burst of small sends into the ring, in runs that end where the ring does, and returns
   * how many. The last is an ordinary send, whose publication shows them all.
   */
  int startAtOnce(SendBurst burst) {
    long length = burst.select(0).length();
    if (length > Records.MAX_SEND || !answers.isEmpty()) {
      return 0;
    }
    int size = Records.size(Records.SEND, (int) length);
    int last = burst.count() - 1;
    for (int done = 0; done < last; ) {
      long at = ring.claim(size);
      if (at == RingWriter.NO_ROOM) {
        return done;
      }
      SendRequest first = burst.select(done);
      int run = Math.min(last - done, ring.fitting(size));
      long body = base + at + Records.SEND_BODY;
      if (!Transfers.gatherStrided(first, burst.stride(), SendArea.ANYWHERE, body, size, run)) {
        return done;
      }
      queue.addStarted(first, run, ring.tail() + size, size);
      ring.append(at, Records.header(Records.SEND, first, (int) length) | Records.MORE, size, run);
      lastMessageEnd = ring.tail();
      done += run;
    }
    return sendAtOnce(burst.select(last)) ? last + 1 : last;
  }

  /** Notes a request of the peer's, to which the next of this end's may be a reply. */
  void heardRequest() {
    conversing = true;
  }

  /** Takes acknowledgements and starts requests. Returns whether anything moved. */
  boolean transmit() {
    boolean moved = needsAcknowledgements() && takeAcknowledgements();
    if (queue.hasUnstarted()) {
      moved |= startQueued();
    }
    publish();
    return moved;
  }

  /**
   * Returns whether anything waits on the peer's acknowledgement. If not it is left unread, so its
   * cache line stays with the peer and costs a round trip nothing.
   */
  boolean needsAcknowledgements() {
    return !ring.isDrained()
        && (queue.owesCompletion() || queue.isHalfFull() || waiting || !answers.isEmpty());
  }

  /** Returns whether {@link #transmit} would move anything. */
  boolean hasWork() {
    return (queue.hasUnstarted() && !waiting)
        || (needsAcknowledgements() && peer.consumed() != ring.released());
  }

  /** Finishes what the peer has consumed, and returns whether there was any. */
  boolean takeAcknowledgements() {
    long consumed = peer.consumed();
    if (consumed == ring.released()) {
      return false;
    } else if (consumed < ring.released() || consumed > ring.tail()) {
      throw Fault.ofProtocol("it acknowledged what was never sent");
    }
    for (Answers.Answer answer; (answer = answers.takeUpTo(consumed)) != null; ) {
      while (queue.finished() < answer.request) {
        queue.finish();
      }
      Pieces pieces = queue.slot(answer.request).pieces();
      if (!Transfers.scatter(area, answer.bodyAt, pieces, answer.position, answer.length)) {
        throw Fault.ofSend(Status.LOCAL_PROTECTION_ERROR);
      }
    }
    while (queue.hasInFlight() && queue.slot(queue.finished()).mark <= consumed) {
      queue.finish();
    }
    ring.release(consumed);
    waiting = false;
    return true;
  }

  private boolean sendAtOnce(SendRequest request) {
    if (request.length() > Records.MAX_SEND
        || !answers.isEmpty()
        || sendWhole(request) != Step.ALL) {
      return false;
    }
    if (!request.has(SendRequest.BATCHED)) {
      publish();
    }
    queue.addStarted(request).mark = ring.tail();
    return true;
  }

  private boolean accessAtOnce(SendRequest request) {
    if (!ring.isDrained()
        || request.length() > Records.MAX_STEP
        || request.has(SendRequest.IMMEDIATE)) {
      return false;
    }
    Mapping mapping = direct.find(request);
    if (mapping == null) {
      return false;
    } else if (!direct.run(mapping, request, 0, request.length())) {
      // Not to be tried again: an atomic may have run.
      queue.addStarted(request);
      throw direct.whyStopped();
    }
    queue.addFinished(request);
    return true;
  }

  private boolean startQueued() {
    boolean moved = false;
    long budget = Records.MAX_STEP;
    waiting = false;
    while (queue.hasUnstarted() && budget > 0) {
      SendSlot request = queue.slot(queue.started());
      long before = request.progress;
      Step step = step(request);
      if (step == Step.GONE && ring.isDrained()) {
        throw Fault.ofSend(Status.LOCAL_PROTECTION_ERROR);
      } else if (step == Step.WAIT || step == Step.GONE) {
        // A failure waits too: the requests before it are still to succeed.
        publish();
        if (takeAcknowledgements()) {
          moved = true;
          continue;
        }
        waiting = true;
        break;
      }
      moved = true;
      budget -= request.progress - before;
      if (step == Step.ALL) {
        request.mark = ring.tail();
        queue.start();
        if (ring.isDrained()) {
          queue.finish();
        }
      } else {
        publish();
      }
    }
    return moved;
  }

  private Step step(SendSlot request) {
    if (request.has(SendRequest.FENCED) && request.progress == 0 && !answers.isEmpty()) {
      return Step.WAIT;
    } else if (!Transfers.isOpen(request.pieces())) {
      return Step.GONE;
    } else if (request.operation() == Operation.SEND) {
      return send(request);
    }
    Mapping mapping = staysInRing(request) ? null : direct.find(request);
    if (mapping != null) {
      return ring.isDrained() ? accessDirectly(mapping, request) : Step.WAIT;
    }
    return switch (request.operation()) {
      case WRITE -> write(request);
      case READ -> ask(Records.READ, request);
      case COMPARE_AND_SWAP -> ask(Records.COMPARE_AND_SWAP, request);
      default -> ask(Records.FETCH_AND_ADD, request);
    };
  }

  /** A small write among messages is quicker behind them than waiting for them to be taken. */
  private boolean staysInRing(SendSlot request) {
    return request.operation() == Operation.WRITE
        && request.length() <= Records.MAX_SEND
        && (request.has(SendRequest.IMMEDIATE)
            || (lastMessageEnd > ring.released() && lastMessageEnd > peer.consumed()));
  }

  private Step accessDirectly(Mapping mapping, SendSlot request) {
    long length = Math.min(Records.MAX_STEP, request.length() - request.progress);
    if (!direct.run(mapping, request, request.progress, length)) {
      throw direct.whyStopped();
    }
    if (request.progress + length == request.length() && request.has(SendRequest.IMMEDIATE)) {
      // The ring is empty, so there is room.
      append(ring.claim(Records.size(Records.WRITTEN, 0)), Records.WRITTEN, request, 0);
    }
    return advance(request, length);
  }

  private Step send(SendSlot request) {
    if (request.length() <= Records.MAX_SEND) {
      return sendWhole(request);
    }
    return canBePulled(request)
        ? offerToPull(Records.PULL, request)
        : copyIn(Records.SEND_PART, request);
  }

  /** A window's owner does the copy, so that a write can never land after the window has closed. */
  private Step write(SendSlot request) {
    return request.length() > Records.MAX_SEND && direct.isWindow(request) && canBePulled(request)
        ? offerToPull(Records.PULL_WRITE, request)
        : copyIn(Records.WRITE, request);
  }

  private boolean canBePulled(SendSlot request) {
    boolean granted = request.progress == 0;
    Pieces pieces = request.pieces();
    for (int i = 0; granted && i < pieces.count(); i++) {
      granted = grants.asSource(Transfers.region(pieces, i)) != null;
    }
    return granted;
  }

  private Step sendWhole(SendRequest request) {
    int length = (int) request.length();
    int size = Records.size(Records.SEND, length);
    long at = ring.claim(size);
    if (at == RingWriter.NO_ROOM) {
      return Step.WAIT;
    } else if (!Transfers.gather(
        request, 0, SendArea.ANYWHERE, base + at + Records.SEND_BODY, length)) {
      return Step.GONE;
    }
    ring.append(at, Records.header(Records.SEND, request, length), size);
    lastMessageEnd = ring.tail();
    return Step.ALL;
  }

  private Step offerToPull(int kind, SendSlot request) {
    Pieces pieces = request.pieces();
    int bodyLength = pieces.count() * Records.PIECE_BYTES;
    long at = ring.claim(Records.size(kind, bodyLength));
    if (at == RingWriter.NO_ROOM) {
      return Step.WAIT;
    }
    for (int i = 0; i < pieces.count(); i++) {
      Grant grant = Objects.requireNonNull(grants.asSource(Transfers.region(pieces, i)));
      long piece = at + Records.BODY + (long) i * Records.PIECE_BYTES;
      area.set(JAVA_INT, piece + Records.PIECE_SLOT, grant.slot());
      area.set(JAVA_INT, piece + Records.PIECE_SERIAL, grant.serial());
      area.set(JAVA_LONG, piece + Records.PIECE_OFFSET, pieces.offset(i));
      area.set(JAVA_LONG, piece + Records.PIECE_LENGTH, pieces.length(i));
    }
    append(at, kind, request, bodyLength);
    return Step.ALL;
  }

  /** Puts the next part of a send or a write in the ring. */
  private Step copyIn(int kind, SendSlot request) {
    int length = nextPart(request);
    long at = ring.claim(Records.size(kind, length));
    if (at == RingWriter.NO_ROOM) {
      return Step.WAIT;
    } else if (!Transfers.gather(request, request.progress, area, at + Records.BODY, length)) {
      return Step.GONE;
    }
    append(at, kind, request, length);
    return staged(request, length);
  }

  /** Puts an atomic, or the next part of a read, in the ring for the peer to answer. */
  private Step ask(int kind, SendSlot request) {
    int length = nextPart(request);
    int bodyLength = kind == Records.READ ? length : Records.ATOMIC_BODY;
    long at = answers.isFull() ? RingWriter.NO_ROOM : ring.claim(Records.size(kind, bodyLength));
    if (at == RingWriter.NO_ROOM) {
      return Step.WAIT;
    } else if (kind != Records.READ) {
      area.set(JAVA_LONG, at + Records.BODY, request.expected());
      area.set(JAVA_LONG, at + Records.BODY + Long.BYTES, request.operand());
    }
    append(at, kind, request, bodyLength);
    Answers.Answer answer = answers.add();
    answer.request = queue.started();
    answer.position = request.progress;
    answer.length = length;
    answer.bodyAt = at + Records.BODY;
    answer.ringEnd = ring.tail();
    return staged(request, length);
  }

  private int nextPart(SendSlot request) {
    return (int) Math.min(maxBody, request.length() - request.progress);
  }

  private void append(long at, int kind, SendSlot request, int bodyLength) {
    area.set(JAVA_LONG, at + Records.ADDRESS, request.remoteAddress());
    area.set(JAVA_INT, at + Records.KEY, request.remoteKey());
    area.set(JAVA_INT, at + Records.TOTAL, (int) request.length());
    area.set(JAVA_INT, at + Records.POSITION, (int) request.progress);
    ring.append(at, Records.header(kind, request, bodyLength), Records.size(kind, bodyLength));
    if (request.operation() == Operation.SEND || request.has(SendRequest.IMMEDIATE)) {
      lastMessageEnd = ring.tail();
    }
  }

  private Step staged(SendSlot request, int length) {
    if (request.length() > Records.MAX_SEND) {
      counters.add(Counter.BYTES_STAGED, length);
    }
    return advance(request, length);
  }

  private static Step advance(SendSlot request, long length) {
    request.progress += length;
    return request.progress == request.length() ? Step.ALL : Step.PART;
  }

  private void publish() {
    if (ring.isHolding()) {
      ring.publish();
      doorbell.ring(Doorbell.REQUESTS);
      // In a stream it would only fight the reader for lines.
      if (conversing) {
        conversing = false;
        ring.ownAhead();
      }
    }
  }
}
