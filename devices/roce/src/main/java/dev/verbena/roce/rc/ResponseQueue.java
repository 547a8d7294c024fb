package dev.verbena.roce.rc;

import dev.verbena.core.Access;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.PacketSink;
import dev.verbena.roce.wire.Syndrome;
import dev.verbena.runtime.Rings;
import dev.verbena.soft.Key;
import dev.verbena.soft.KeyValidator;

/** The answers to reads and atomics that wait to be sent, in the order of their numbers. */
final class ResponseQueue {
  private static final class Response {
    long first;
    long next;
    int messageNumber;
    boolean atomic;
    long original;
    long address;
    long left;
    int key;
  }

  private final RcParameters parameters;
  private final PacketSink sink;
  private final KeyValidator access;
  private final int capacity;
  private Response[] ring = {};
  private long head;
  private long tail;

  ResponseQueue(RcParameters parameters, PacketSink sink, KeyValidator access, int capacity) {
    this.parameters = parameters;
    this.sink = sink;
    this.access = access;
    this.capacity = capacity;
  }

  boolean isEmpty() {
    return head == tail;
  }

  boolean isFull() {
    return tail - head == capacity;
  }

  /** Forgets what is owed from a number on: a requester that has gone back asks for it again. */
  void dropFrom(long sequence) {
    while (!isEmpty() && end(at(tail - 1)) > sequence) {
      tail--;
    }
  }

  void addRead(long sequence, int messageNumber, Packet request) {
    Response answer = add(sequence, messageNumber, false, request.transferLength());
    answer.address = request.address();
    answer.key = request.key();
  }

  void addAtomic(long sequence, int messageNumber, long original) {
    add(sequence, messageNumber, true, 0).original = original;
  }

  /** Sends one turn's packets, but no more than {@code most}. Returns how many. */
  int transmit(int most) {
    int count = 0;
    for (int turn = Math.min(most, 2 * parameters.turn()); count < turn && !isEmpty(); count++) {
      Response answer = at(head);
      boolean last = answer.left <= parameters.mtu();
      if (answer.atomic) {
        begin(Opcode.ATOMIC_ACKNOWLEDGE, answer, 0, Syndrome.ACK).setOriginal(answer.original);
      } else if (!read(answer, last)) {
        // This may be a stray copy of a request that is long done, so the requester decides.
        begin(Opcode.ACKNOWLEDGE, answer, 0, Syndrome.ACCESS_ERROR);
        last = true;
      }
      sink.commit();
      answer.next++;
      head += last ? 1 : 0;
    }
    return count;
  }

  private boolean read(Response answer, boolean last) {
    int opcode =
        answer.next == answer.first
            ? (last ? Opcode.READ_RESPONSE_ONLY : Opcode.READ_RESPONSE_FIRST)
            : (last ? Opcode.READ_RESPONSE_LAST : Opcode.READ_RESPONSE_MIDDLE);
    int count = (int) Math.min(answer.left, parameters.mtu());
    Packet packet = begin(opcode, answer, count, Syndrome.ACK);
    if (count == 0) {
      return true;
    }
    long address = answer.address;
    Key key = access.open(answer.key, address, answer.left, Access.REMOTE_READ);
    answer.address += count;
    answer.left -= count;
    return key != null
        && key.region().read(key.offsetOf(address), packet.memory(), packet.payloadOffset(), count);
  }

  private Packet begin(int opcode, Response answer, int payloadLength, int syndrome) {
    Packet packet =
        sink.begin(opcode, parameters.peerQueuePair(), (int) answer.next, payloadLength);
    if (packet.has(Opcode.AETH)) {
      packet.setAcknowledgement(syndrome, answer.messageNumber);
    }
    return packet;
  }

  private Response add(long sequence, int messageNumber, boolean atomic, long length) {
    if (tail - head == ring.length) {
      ring = Rings.grow(ring, head, Response::new);
    }
    Response answer = at(tail++);
    answer.first = sequence;
    answer.next = sequence;
    answer.messageNumber = messageNumber;
    answer.atomic = atomic;
    answer.left = length;
    return answer;
  }

  private long end(Response answer) {
    return answer.next + parameters.packets(answer.left);
  }

  private Response at(long number) {
    return ring[(int) number & (ring.length - 1)];
  }
}
