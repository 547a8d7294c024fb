package dev.verbena.roce.wire;

/** What an acknowledgement says (IBTA volume 1, 9.7.5.2). */
public final class Syndrome {
  /** Success, with no count of receive credits. */
  public static final int ACK = 0x1f;

  /** No receive is posted. The code 12 in the low bits asks for a pause of 0.64 ms. */
  public static final int NOT_READY = 0x20 | 12;

  public static final int SEQUENCE_ERROR = 0x60;
  public static final int INVALID_REQUEST = 0x61;
  public static final int ACCESS_ERROR = 0x62;
  public static final int OPERATION_ERROR = 0x63;

  private static final long PAUSE_UNIT_NS = 10_000;

  private Syndrome() {}

  public static boolean isAck(int syndrome) {
    return syndrome >> 5 == ACK >> 5;
  }

  public static boolean isRefusal(int syndrome) {
    return syndrome >= INVALID_REQUEST && syndrome <= OPERATION_ERROR;
  }

  public static boolean isNotReady(int syndrome) {
    return syndrome >> 5 == NOT_READY >> 5;
  }

  /** Returns the pause that a not-ready code asks for: 1, 2, 3, 4, 6, 8, 12... units, 0 last. */
  public static long pauseNs(int syndrome) {
    int code = ((syndrome - 1) & 0x1f) + 1;
    return PAUSE_UNIT_NS * (code == 1 ? 1 : (2 + code % 2) << (code / 2 - 1));
  }
}
