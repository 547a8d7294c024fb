package dev.verbena.sdp.protocol;

import dev.verbena.runtime.CreditWindow;
import java.nio.ByteBuffer;

/** SDP's rules for a credit window: what its header says, and when an update is due. */
final class Credits {
  // The credits that a message needs. What is kept back lets the more urgent kinds through.
  static final int FOR_DATA = 3;
  static final int FOR_CONTROL = 2;
  static final int FOR_UPDATE = 1;

  private static final int MOST_OWED = 20;
  private static final int REMEMBERED = 256;

  final CreditWindow window;

  /** From an update to the first message that acknowledges it. */
  final RoundTripTimer roundTrip;

  /** How many receive buffers there are, posted or not. */
  int buffers = Layout.FIRST_BUFFERS;

  /** For each recent message, the low bits of the last number that it let the peer send. */
  private final short[] granted = new short[REMEMBERED];

  /** Both ends count from the same start, which is 0 on the wire. */
  Credits(int peerBuffers, long start, Verbs clock) {
    window = new CreditWindow(peerBuffers, buffers, start);
    roundTrip = new RoundTripTimer(clock);
    remember(start);
  }

  /** Spends a credit on a message, writes its header and returns its number. */
  long stamp(ByteBuffer memory, int at, int id, int length) {
    long number = window.spend();
    window.advertise();
    remember(number);
    Header.write(memory, at, id, window.posted(), length, number, window.received());
    return number;
  }

  /** Returns whether the peer, as far as it knew, could send no data after its last message. */
  boolean wasPeerStarved() {
    short last = granted[(int) window.acknowledged() & (REMEMBERED - 1)];
    return (short) (last - window.received()) < FOR_DATA;
  }

  /** Takes in the header of a message that has arrived. */
  void take(ByteBuffer memory, int at) throws Violation {
    Violation.unless(
        memory.getInt(at + Header.SEQUENCE) == (int) (window.received() + 1),
        "a message is out of sequence");
    Violation.unless(window.arrive(), "it sent without a credit");
    Violation.unless(
        window.acknowledge(
            memory.getInt(at + Header.ACKNOWLEDGED), memory.getChar(at + Header.BUFFERS)),
        "it acknowledged the wrong message, or took back credits that were spent");
    roundTrip.answered(window.acknowledged());
  }

  /**
   * Returns whether an update may be sent. It must raise the peer's credits, or else two that cross
   * could leave both ends with none.
   */
  boolean canUpdate() {
    return window.available() >= FOR_UPDATE && window.owed() > 0;
  }

  /**
   * Returns whether the peer needs an update. An update costs its sender a credit, so one that only
   * just lifts the peer to what it needs would be answered in kind, for ever.
   *
   * @param awaitsControl whether this end waits for a control message, which ends that exchange
   */
  boolean isUpdateDue(boolean awaitsControl) {
    int peerHas = window.peerCredits();
    return window.owed() >= Math.min((buffers + 1) / 2, MOST_OWED)
        || (peerHas < FOR_DATA && window.posted() > FOR_DATA)
        || peerHas < (awaitsControl ? FOR_CONTROL : FOR_UPDATE);
  }

  private void remember(long number) {
    granted[(int) number & (REMEMBERED - 1)] = (short) (window.received() + window.posted());
  }
}
