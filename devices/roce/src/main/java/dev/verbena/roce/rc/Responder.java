package dev.verbena.roce.rc;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Access;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.PacketSink;
import dev.verbena.roce.wire.Syndrome;
import dev.verbena.soft.Key;
import dev.verbena.soft.KeyValidator;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.SoftConnection;
import dev.verbena.soft.SoftDevice;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Runs the peer's requests once each and in order. One acknowledgement stands for all that came
 * since the last, and follows the answers to any reads and atomics among them.
 */
final class Responder {
  /** A selective peer's reads come in many chunks, and each lost answer is asked for alone. */
  private static final int SELECTIVE_RESPONSES = 256;

  private final SoftConnection connection;
  private final RcParameters parameters;
  private final PacketSink sink;
  private final KeyValidator access;
  private final Assembler assembler;
  private final ResponseQueue responses;
  private final ReorderBuffer early;
  private final ReactionPoint reaction = new ReactionPoint();

  // The latest atomics, kept so that a repeated one is answered and not run.
  private final long[] atomicSequences;
  private final MemorySegment atomicResults;
  private int atomicCursor;

  private long expected;
  private int messageNumber;
  private int syndrome = Syndrome.ACK;
  private boolean ackDue;
  private boolean starved;
  private @Nullable Refusal refusal;

  /** The latest packet beyond a missing one. A lower one belongs to a later try. */
  private long pastGap = RcTransport.NEVER;

  Responder(
      SoftConnection connection, RcParameters parameters, PacketSink sink, Semaphore reorderBytes) {
    this.connection = connection;
    this.parameters = parameters;
    this.sink = sink;
    access = connection.keys();
    assembler = new Assembler(connection, access, parameters.mtu());
    int depth = RcTransport.readsInFlight(connection);
    int extra = parameters.selective() ? SELECTIVE_RESPONSES : 0;
    responses = new ResponseQueue(parameters, sink, access, depth + extra);
    early = new ReorderBuffer(parameters, reorderBytes);
    atomicSequences = new long[depth];
    Arrays.fill(atomicSequences, RcTransport.NEVER);
    atomicResults = MemorySegment.ofArray(new long[depth]);
    expected = parameters.firstIn();
  }

  boolean hasWork() {
    return responses.isEmpty() ? ackDue : !reaction.pacer.isHolding();
  }

  Pacer pacer() {
    return reaction.pacer;
  }

  /** Slows the answers to a card's reads. A selective peer asks for less of its own accord. */
  void noteCongestion(long nowNs) {
    if (!parameters.selective()) {
      reaction.notify(nowNs);
    }
  }

  /** Frees the memory that losses took, if nothing is missing or the connection has ended. */
  void release(boolean ended) {
    if (ended || expected >= early.end()) {
      early.release();
    }
  }

  /** Returns whether all that is owed is a plain acknowledgement. */
  boolean owesOnlyAck() {
    return ackDue && syndrome == Syndrome.ACK && responses.isEmpty();
  }

  boolean hasRefused() {
    return refusal != null;
  }

  /** Returns what the last acknowledgement of all would say. */
  int finalSyndrome() {
    return refusal == null ? Syndrome.ACK : syndrome;
  }

  /** Returns the number that goes with a syndrome: the last packet run, or the first not run. */
  int sequenceFor(int syndrome) {
    return (int) (syndrome == Syndrome.ACK ? expected - 1 : expected) & Packet.MASK_24;
  }

  /** Returns false for a packet that asks for no more than an acknowledgement of old ones. */
  boolean receive(Packet packet) {
    long sequence = RcParameters.widen(packet.sequence(), expected);
    if (refusal != null) {
      return true;
    } else if (sequence == expected) {
      pastGap = RcTransport.NEVER;
      syndrome = Syndrome.ACK;
      take(packet);
      if (sequence < early.end()) {
        takeEarlyPackets();
      }
    } else if (sequence < expected) {
      repeat(packet, sequence);
      return !packet.has(Opcode.PAYLOAD);
    } else if (parameters.selective()) {
      // A sender that was told to wait goes back, so there is no use in keeping what follows.
      if (!starved) {
        ackDue |= packet.requestsAck() || sequence > Math.max(expected, early.end());
        early.offer(packet, sequence, expected);
      }
    } else {
      if (sequence < pastGap && !starved) {
        owe(Syndrome.SEQUENCE_ERROR);
      }
      pastGap = sequence;
    }
    return true;
  }

  /** Calls a waiting sender back once a receive has been posted. */
  void checkReceives() {
    if (starved && connection.nextReceive() != null) {
      starved = false;
      // Others would count it against their retries.
      if (parameters.peerIsVerbena() && refusal == null) {
        owe(Syndrome.SEQUENCE_ERROR);
      }
    }
  }

  /** Sends one turn's answers, and after the last of them the acknowledgement. */
  void transmit(long nowNs) {
    if (reaction.isActive()) {
      reaction.sent(responses.transmit(reaction.allowance(nowNs)), nowNs);
    } else {
      responses.transmit(Integer.MAX_VALUE);
    }
    if (ackDue && responses.isEmpty()) {
      sendAck();
      if (refusal != null) {
        refusal.end(connection);
      }
    }
  }

  void sendAck() {
    ackDue = false;
    if (expected < early.end() && syndrome == Syndrome.ACK && !starved) {
      sendSelectiveAck();
      return;
    }
    sink.begin(Opcode.ACKNOWLEDGE, parameters.peerQueuePair(), sequenceFor(syndrome), 0)
        .setAcknowledgement(syndrome, messageNumber);
    sink.commit();
    syndrome = finalSyndrome();
  }

  private void sendSelectiveAck() {
    long first = expected & -Long.SIZE;
    int words = (int) Math.ceilDiv(early.end() - first, Long.SIZE);
    Packet packet =
        sink.begin(
            Opcode.SELECTIVE_ACKNOWLEDGE,
            parameters.peerQueuePair(),
            (int) expected,
            words * Long.BYTES);
    packet.setAcknowledgement(Syndrome.SEQUENCE_ERROR, (int) early.end());
    for (int word = 0; word < words; word++) {
      packet.setBitmapWord(word, early.dataFrom(first + (long) word * Long.SIZE));
    }
    sink.commit();
  }

  private void take(Packet packet) {
    Refusal outcome = assembler.isInTurn(packet) ? run(packet) : Refusal.INVALID;
    if (outcome != null) {
      refusal = outcome;
      owe(outcome.syndrome());
    }
  }

  /** One that cannot run yet is gone, which ends the loop. Its sender will send it again. */
  private void takeEarlyPackets() {
    for (Packet packet; refusal == null && (packet = early.take(expected)) != null; ) {
      take(packet);
    }
    ackDue = true;
  }

  private void owe(int syndrome) {
    this.syndrome = syndrome;
    ackDue = true;
  }

  private @Nullable Refusal run(Packet packet) {
    if (packet.has(Opcode.PAYLOAD)) {
      return place(packet);
    } else if (responses.isFull()) {
      // Stray copies may be what fills it, so this counts as a loss and not as the peer's fault.
      return null;
    }
    // The answer acknowledges all before it.
    ackDue = false;
    return packet.has(Opcode.ATOMIC) ? atomic(packet) : read(packet);
  }

  private @Nullable Refusal place(Packet packet) {
    ReceiveSlot receive = null;
    if (packet.has(Opcode.SEND | Opcode.IMMEDIATE)) {
      receive = connection.nextReceive();
      starved = receive == null;
      if (starved) {
        owe(Syndrome.NOT_READY);
        return null;
      }
    }
    Refusal outcome = assembler.place(packet, receive);
    if (outcome == null) {
      expected++;
      messageNumber += packet.has(Opcode.LAST) ? 1 : 0;
      ackDue |= packet.requestsAck();
    }
    return outcome;
  }

  private @Nullable Refusal read(Packet packet) {
    long length = packet.transferLength();
    if (length > SoftDevice.MAX_MESSAGE) {
      return Refusal.INVALID;
    } else if (length > 0
        && access.open(packet.key(), packet.address(), length, Access.REMOTE_READ) == null) {
      return Refusal.NO_ACCESS;
    }
    responses.addRead(expected, ++messageNumber, packet);
    expected += parameters.packets(length);
    return null;
  }

  private @Nullable Refusal atomic(Packet packet) {
    Key key = access.open(packet.key(), packet.address(), Long.BYTES, Access.REMOTE_ATOMIC);
    if (key == null) {
      return Refusal.NO_ACCESS;
    }
    long offset = key.offsetOf(packet.address());
    boolean swap = packet.opcode() == Opcode.COMPARE_AND_SWAP;
    long at = (long) atomicCursor * Long.BYTES;
    if (!key.region().isAligned(offset)) {
      return Refusal.INVALID;
    } else if (!key.region()
        .atomic(offset, swap, packet.expected(), packet.operand(), atomicResults, at)) {
      return Refusal.NO_ACCESS;
    }
    atomicSequences[atomicCursor] = expected;
    atomicCursor = (atomicCursor + 1) % atomicSequences.length;
    responses.addAtomic(expected++, ++messageNumber, atomicResults.get(JAVA_LONG, at));
    return null;
  }

  /** Answers a packet that has been run already (IBTA volume 1, 9.7.5.1). */
  private void repeat(Packet packet, long sequence) {
    if (packet.has(Opcode.PAYLOAD)) {
      ackDue |= packet.requestsAck();
    } else if (packet.has(Opcode.ATOMIC)) {
      for (int i = 0; i < atomicSequences.length; i++) {
        if (atomicSequences[i] == sequence && makeRoom(sequence)) {
          responses.addAtomic(sequence, messageNumber, atomicResults.getAtIndex(JAVA_LONG, i));
        }
      }
    } else if (sequence + parameters.packets(packet.transferLength()) <= expected
        && makeRoom(sequence)) {
      responses.addRead(sequence, messageNumber, packet);
    }
  }

  private boolean makeRoom(long sequence) {
    if (!parameters.selective()) {
      responses.dropFrom(sequence);
    }
    return !responses.isFull();
  }
}
