package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Access;
import dev.verbena.core.Status;
import dev.verbena.core.spi.Pieces;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.soft.Key;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.Receives;
import dev.verbena.soft.SoftDevice;
import dev.verbena.soft.Transfers;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Checks and runs the requests in the peer's ring, in order. The peer can change the ring at any
 * moment, so each field is read once. Every part of a request is checked against the whole of it,
 * so one that will be refused touches nothing.
 */
final class Responder {
  private static final int RECORDS_PER_TURN = 64;

  private final ShmConnection connection;
  private final Receives receives;
  private final SendArea own;
  private final SendArea peer;

  private final MemorySegment area;
  private final long base;
  private final int ringSize;
  private final Doorbell doorbell;
  private final Grants grants;
  private final Puller puller;
  private final Pieces target = new Pieces(1);
  private final int peerRetries;
  private long head;
  private boolean starved;
  private boolean wasEmpty;

  Responder(
      ShmConnection connection,
      SendArea own,
      SendArea peer,
      Doorbell doorbell,
      Grants grants,
      Puller puller,
      int peerRetries) {
    this.connection = connection;
    this.own = own;
    this.peer = peer;

    this.doorbell = doorbell;
    this.grants = grants;
    this.puller = puller;
    this.peerRetries = peerRetries;
    receives = connection.receives();
    area = peer.memory;
    base = peer.base;
    ringSize = peer.ringSize();
  }

  /** Returns whether a message waits for a receive, and holds up all behind it. */
  boolean isStarved() {
    return starved;
  }

  boolean hasWork() {
    return !starved && header() != 0;
  }

  /** Returns how far the ring has been run. */
  long position() {
    return head;
  }

  /** Runs some requests and acknowledges them. Returns whether anything moved. */
  boolean respond() {
    long header = header();
    if (header == 0) {
      wasEmpty = true;
      return false;
    }
    // A message that was waited for is handed over without a look at the next cache line.
    int left = wasEmpty ? 1 : RECORDS_PER_TURN;
    wasEmpty = false;
    starved = false;
    long start = head;
    if ((header & Records.MORE) != 0) {
      left = RECORDS_PER_TURN - receiveRun(header);
    }
    left -= receivePlain(left);
    // Anything but a small send ends the turn, so that the peer can reuse its room at once.
    for (; left > 0 && (header = header()) != 0 && run(header); left--) {
      if (Records.bodyLength(header) > Records.MAX_SEND || Records.isPull(header)) {
        break;
      }
    }
    if (head != start) {
      own.setConsumed(head);
      doorbell.ring(Doorbell.ACKNOWLEDGEMENTS);
    }
    return head != start || !starved;
  }

  private long header() {
    return peer.header(head, ringSize);
  }

  /**
   * The common case in a loop of its own: small sends with no flags, each into one piece of an
   * allocated region. Returns how many it ran, and leaves all else to {@link #run}.
   */
  private int receivePlain(int most) {

    long position = head;
    int count = 0;
    for (; count < most; count++) {
      long header = peer.header(position, ringSize);
      int index = (int) position & (ringSize - 1);
      int length = Records.bodyLength(header);
      int size = Records.size(Records.SEND, length);
      ReceiveSlot receive =
          Records.isPlainSend(header) && size <= ringSize - index ? connection.nextReceive() : null;
      if (receive == null || !place(base + SendArea.RING + index, length, receive.pieces())) {
        break;
      }
      receives.succeed(receive, false, length, 0, 0);
      position += size;
    }
    head = position;
    return count;
  }

  /**
   * As {@link #receivePlain}, for the records of a burst, which repeat one header. Where the next
   * lies does not depend on what is loaded, so the misses on their cache lines overlap.
   */
  private int receiveRun(long header) {
    if (!Records.isPlainSend(header)) {
      return 0;
    }
    int length = Records.bodyLength(header);
    int size = Records.size(Records.SEND, length);
    int index = (int) head & (ringSize - 1);
    int most = Math.min(RECORDS_PER_TURN, (ringSize - index) / size);
    int count = 0;
    for (; count < most && peer.header(index, ringSize) == header; count++) {
      ReceiveSlot receive = connection.nextReceive();
      if (receive == null || !place(base + SendArea.RING + index, length, receive.pieces())) {
        break;
      }
      receives.succeed(receive, false, length, 0, 0);
      index += size;
    }
    head += (long) count * size;
    return count;
  }

  private static boolean place(long record, int length, Pieces into) {
    return into.count() == 1
        && length <= into.total()
        && into.region(0) instanceof ShmRegion region
        && region.place(into.offset(0), record + Records.SEND_BODY, length);
  }

  /** Returns false if the record must be run again later. */
  private boolean run(long header) {
    int index = (int) head & (ringSize - 1);
    int kind = Records.kind(header);
    int length = Records.bodyLength(header);
    int size = kind == Records.WRAP ? ringSize - index : Records.size(kind, length);
    if (size > ringSize - index) {
      throw Fault.ofProtocol("a record runs past the end of its ring");
    }
    long at = (long) SendArea.RING + index;
    boolean done =
        kind == Records.SEND
            ? receive(header, at + Records.SEND_BODY, 0, length)
            : kind == Records.WRAP || runLong(header, at);
    if (done) {
      head += size;
    }
    return done;
  }

  private boolean runLong(long header, long at) {
    int kind = Records.kind(header);
    int total = area.get(JAVA_INT, at + Records.TOTAL);
    int position = area.get(JAVA_INT, at + Records.POSITION);
    boolean isPart = kind == Records.SEND_PART || kind == Records.WRITE || kind == Records.READ;
    if (total > SoftDevice.MAX_MESSAGE
        || !Key.fits(position, isPart ? Records.bodyLength(header) : 0, total)) {
      throw Fault.ofProtocol("a record lies outside its own request");
    }
    return switch (kind) {
      case Records.SEND_PART -> receive(header, at + Records.BODY, position, total);
      case Records.PULL -> pull(header, at + Records.BODY, total);
      case Records.PULL_WRITE -> pullWrite(header, at, total);
      case Records.WRITTEN -> announceWrite(header, total);
      case Records.WRITE, Records.READ -> transfer(header, at, position, total);
      case Records.COMPARE_AND_SWAP, Records.FETCH_AND_ADD -> atomic(header, at);
      default -> throw Fault.ofProtocol("a record is of the unknown kind " + kind);
    };
  }

  private boolean receive(long header, long body, int position, int total) {
    ReceiveSlot receive = receiveFor(header, total);
    if (receive == null) {
      return false;
    }
    int length = Records.bodyLength(header);
    if (!Transfers.scatter(SendArea.ANYWHERE, base + body, receive.pieces(), position, length)) {
      throw Puller.receiveGone(receive);
    }
    if (position + length == total) {
      complete(receive, header, total);
    }
    return true;
  }

  private boolean pull(long header, long body, int total) {
    ReceiveSlot receive = receiveFor(header, total);
    int pieces = Records.bodyLength(header) / Records.PIECE_BYTES;
    if (receive == null || !puller.pull(body, pieces, total, receive.pieces(), receive)) {
      return false;
    }
    complete(receive, header, total);
    return true;
  }

  private boolean pullWrite(long header, long at, int total) {
    long address = area.get(JAVA_LONG, at + Records.ADDRESS);
    Key key = open(at, address, total, Access.REMOTE_WRITE);
    boolean announces = has(header, SendRequest.IMMEDIATE);
    if (announces && nextReceive() == null) {
      return false;
    }
    target.clear();
    target.add(key.region(), key.offsetOf(address), total);
    VarHandle.releaseFence();
    int pieces = Records.bodyLength(header) / Records.PIECE_BYTES;
    return puller.pull(at + Records.BODY, pieces, total, target, null)
        && (!announces || announceWrite(header, total));
  }

  private boolean announceWrite(long header, int total) {
    ReceiveSlot receive = nextReceive();
    if (receive != null) {
      int flags = (Records.flags(header) & SendRequest.SOLICITED) | SendRequest.IMMEDIATE;
      receives.succeed(receive, true, total, flags, Records.tag(header));
    }
    return receive != null;
  }

  private boolean transfer(long header, long at, int position, int total) {
    boolean write = Records.kind(header) == Records.WRITE;
    int length = Records.bodyLength(header);
    long address = area.get(JAVA_LONG, at + Records.ADDRESS);
    // As in InfiniBand, a request for no bytes needs no key.
    Key key =
        total == 0
            ? null
            : open(at, address, total, write ? Access.REMOTE_WRITE : Access.REMOTE_READ);
    boolean announces = write && has(header, SendRequest.IMMEDIATE) && position + length == total;
    if (announces && nextReceive() == null) {
      return false;
    }
    if (key != null) {
      long offset = key.offsetOf(address) + position;
      VarHandle.releaseFence();
      if (!(write
          ? key.region().write(offset, area, at + Records.BODY, length)
          : key.region().read(offset, area, at + Records.BODY, length))) {
        throw Fault.refusing(Status.REMOTE_ACCESS_ERROR);
      }
    }
    return !announces || announceWrite(header, total);
  }

  private boolean atomic(long header, long at) {
    if (Records.bodyLength(header) != Records.ATOMIC_BODY) {
      throw Fault.ofProtocol("an atomic has the wrong length");
    }
    long address = area.get(JAVA_LONG, at + Records.ADDRESS);
    Key key = open(at, address, Long.BYTES, Access.REMOTE_ATOMIC);
    long offset = key.offsetOf(address);
    if (!key.region().isAligned(offset)) {
      throw Fault.refusing(Status.REMOTE_INVALID_REQUEST);
    }
    long body = at + Records.BODY;
    boolean swap = Records.kind(header) == Records.COMPARE_AND_SWAP;
    long expected = area.get(JAVA_LONG, body);
    long operand = area.get(JAVA_LONG, body + Long.BYTES);
    if (!key.region().atomic(offset, swap, expected, operand, area, body)) {
      throw Fault.refusing(Status.REMOTE_ACCESS_ERROR);
    }
    return true;
  }

  /** Checks a one-sided request, and grants its region so that the next need not come here. */
  private Key open(long at, long address, int length, Access access) {
    Key key = connection.keys().open(area.get(JAVA_INT, at + Records.KEY), address, length, access);
    if (key == null) {
      throw Fault.refusing(Status.REMOTE_ACCESS_ERROR);
    }
    grants.open(key);
    return key;
  }

  private @Nullable ReceiveSlot receiveFor(long header, int total) {
    ReceiveSlot receive = nextReceive();
    if (receive != null && total > receive.pieces().total()) {
      throw Fault.ofReceive(receive, Status.LOCAL_LENGTH_ERROR, Status.REMOTE_INVALID_REQUEST);
    } else if (receive != null
        && has(header, SendRequest.INVALIDATE)
        && !connection.keys().mayInvalidate(Records.tag(header))) {
      throw Fault.refusing(Status.REMOTE_INVALID_REQUEST);
    }
    return receive;
  }

  private @Nullable ReceiveSlot nextReceive() {
    ReceiveSlot receive = connection.nextReceive();
    if (receive == null) {
      starved = true;
      if (connection.retriesExhausted(peerRetries)) {
        throw Fault.refusing(Status.RECEIVER_NOT_READY);
      }
    }
    return receive;
  }

  private void complete(ReceiveSlot receive, long header, int total) {
    if (has(header, SendRequest.INVALIDATE)) {
      connection.keys().invalidate(Records.tag(header));
    }
    receives.succeed(receive, false, total, Records.flags(header), Records.tag(header));
  }

  private static boolean has(long header, int flag) {
    return (Records.flags(header) & flag) != 0;
  }
}
