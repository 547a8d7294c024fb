package dev.verbena.iwarp.engine;

/**
 * What two verbena ends tell each other, so that they behave as on the other devices. Each is an
 * RDMA Write of no bytes, whose STag is the kind and whose tagged offset is the value. A foreign
 * peer is sent none, and its empty writes are never taken for control messages.
 *
 * <p>Both ends count the writes, sends, immediates, reads and atomics that go each way.
 */
final class ControlMessage {
  /** Answers a greeting, with the same kind of value. */
  static final int HELLO = 0x7662_0001;

  /** This many messages have been run. */
  static final int RAN = 0x7662_0002;

  /** Send {@link #RAN} once this many have been. */
  static final int ASK = 0x7662_0003;

  /** The immediate data of the send that follows. */
  static final int IMMEDIATE = 0x7662_0004;

  /** This many have been run. The next found no receive; it and all after it are being dropped. */
  static final int NOT_READY = 0x7662_0005;

  /** A receive has been posted. */
  static final int READY = 0x7662_0006;

  /** What was dropped comes again, from these sequence numbers of DDP's queues 0 and 1. */
  static final int AGAIN = 0x7662_0007;

  /** This much of a message follows in frames of one size, with nothing between them. */
  static final int RUN = 0x7662_0008;

  /** The connection ends: a Terminate's reason or {@link #ORDERLY}, and the count's low 48 bits. */
  static final int END = 0x7662_0009;

  static final int ORDERLY = 0xffff;
  static final int COUNT_BITS = 48;

  /** "verben" and a version, above a byte that holds the sender's receiver-not-ready retries. */
  private static final long GREETING = 0x7665_7262_656e_0100L;

  private static final int RETRIES = 7;

  private ControlMessage() {}

  static boolean isKind(int key) {
    return key >= HELLO && key <= END;
  }

  /** Returns the source address of the empty read with which a verbena end opens. */
  static long greeting(int retries) {
    return GREETING | retries;
  }

  static boolean isGreeting(int key, long value) {
    return key == HELLO && (value & ~RETRIES) == GREETING;
  }

  static int retries(long greeting) {
    return (int) greeting & RETRIES;
  }
}
