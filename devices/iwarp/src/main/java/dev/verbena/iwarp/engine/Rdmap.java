package dev.verbena.iwarp.engine;

/** RDMAP's opcodes, queues and message layouts (RFC 5040, section 4; RFC 7306, sections 4 to 6). */
final class Rdmap {
  static final int WRITE = 0;
  static final int READ_REQUEST = 1;
  static final int READ_RESPONSE = 2;
  static final int SEND = 3;
  static final int SEND_INVALIDATE = 4;
  static final int SEND_SOLICITED = 5;
  static final int SEND_SOLICITED_INVALIDATE = 6;
  static final int TERMINATE = 7;
  static final int IMMEDIATE = 8;
  static final int IMMEDIATE_SOLICITED = 9;
  static final int ATOMIC_REQUEST = 10;
  static final int ATOMIC_RESPONSE = 11;

  static final int READ_SINK_KEY = 0;
  static final int READ_SINK_ADDRESS = 4;
  static final int READ_LENGTH = 12;
  static final int READ_SOURCE_KEY = 16;
  static final int READ_SOURCE_ADDRESS = 20;
  static final int READ_BYTES = 28;

  static final int ATOMIC_KIND = 0;
  static final int ATOMIC_ID = 4;
  static final int ATOMIC_KEY = 8;
  static final int ATOMIC_ADDRESS = 12;
  static final int ATOMIC_OPERAND = 20;
  static final int ATOMIC_OPERAND_MASK = 28;
  static final int ATOMIC_EXPECTED = 36;
  static final int ATOMIC_EXPECTED_MASK = 44;
  static final int ATOMIC_BYTES = 52;
  static final int FETCH_AND_ADD = 0;
  static final int COMPARE_AND_SWAP = 2;

  static final int FOUND_ID = 0;
  static final int FOUND_VALUE = 4;
  static final int FOUND_BYTES = 12;

  static final int IMMEDIATE_BYTES = 8;

  private Rdmap() {}

  static boolean isTagged(int opcode) {
    return opcode == WRITE || opcode == READ_RESPONSE;
  }

  static boolean isSend(int opcode) {
    return opcode >= SEND && opcode <= SEND_SOLICITED_INVALIDATE;
  }

  static boolean invalidates(int opcode) {
    return opcode == SEND_INVALIDATE || opcode == SEND_SOLICITED_INVALIDATE;
  }

  static boolean isSolicited(int opcode) {
    return opcode == SEND_SOLICITED
        || opcode == SEND_SOLICITED_INVALIDATE
        || opcode == IMMEDIATE_SOLICITED;
  }

  /** Returns the DDP queue that an untagged message belongs on. */
  static int queue(int opcode) {
    return switch (opcode) {
      case READ_REQUEST, ATOMIC_REQUEST -> 1;
      case TERMINATE -> 2;
      case ATOMIC_RESPONSE -> 3;
      default -> 0;
    };
  }
}
