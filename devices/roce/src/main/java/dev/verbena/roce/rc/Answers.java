package dev.verbena.roce.rc;

import dev.verbena.core.Access;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.PacketSink;
import dev.verbena.roce.wire.Syndrome;
import dev.verbena.soft.Key;
import java.util.Arrays;

/** The answers to reads and atomics that wait to be sent, in the order of their numbers. */
final class Answers {
  private static final class Answer {
    long first;
    long next;
    int messageNumber;
    boolean atomic;
    long original;
    long address;
    long left;
    int key;
  }

  private final Terms terms;
  private final PacketSink sink;
  private final PeerAccess access;
  private final Answer[] ring;
  private long head;
  private long tail;

  Answers(Terms terms, PacketSink sink, PeerAccess access, int capacity) {
    this.terms = terms;
    this.sink = sink;
    this.access = access;
    ring = new Answer[capacity];
    Arrays.setAll(ring, _ -> new Answer());
  }

  boolean isEmpty() {
    return head == tail;
  }

  boolean isFull() {
    return tail - head == ring.length;
  }

  /** Forgets what is owed from a number on: a requester that has gone back asks for it again. */
  void dropFrom(long sequence) {
    while (!isEmpty() && end(at(tail - 1)) > sequence) {
      tail--;
    }
  }

  void addRead(long sequence, int messageNumber, Packet request) {
    Answer answer = add(sequence, messageNumber, false, request.transferLength());
    answer.address = request.address();
    answer.key = request.key();
  }

  void addAtomic(long sequence, int messageNumber, long original) {
    add(sequence, messageNumber, true, 0).original = original;
  }

  /** Sends one turn's packets. */
  void transmit() {
    for (int left = 2 * terms.turn(); left > 0 && !isEmpty(); left--) {
      Answer answer = at(head);
      boolean last = answer.left <= terms.mtu();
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
  }

  private boolean read(Answer answer, boolean last) {
    int opcode =
        answer.next == answer.first
            ? (last ? Opcode.READ_RESPONSE_ONLY : Opcode.READ_RESPONSE_FIRST)
            : (last ? Opcode.READ_RESPONSE_LAST : Opcode.READ_RESPONSE_MIDDLE);
    int count = (int) Math.min(answer.left, terms.mtu());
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

  private Packet begin(int opcode, Answer answer, int payloadLength, int syndrome) {
    Packet packet = sink.begin(opcode, terms.peerQueuePair(), (int) answer.next, payloadLength);
    if (packet.has(Opcode.AETH)) {
      packet.setAcknowledgement(syndrome, answer.messageNumber);
    }
    return packet;
  }

  private Answer add(long sequence, int messageNumber, boolean atomic, long length) {
    Answer answer = at(tail++);
    answer.first = sequence;
    answer.next = sequence;
    answer.messageNumber = messageNumber;
    answer.atomic = atomic;
    answer.left = length;
    return answer;
  }

  private long end(Answer answer) {
    return answer.next + terms.packets(answer.left);
  }

  private Answer at(long number) {
    return ring[(int) (number % ring.length)];
  }
}
