package dev.verbena.sdp.protocol;

import dev.verbena.runtime.CreditWindow;
import java.nio.ByteBuffer;

/** SDP's rules for a credit window: what its header says, and when an update is due. */
final class Credits {
  // The credits that a message needs. What is kept back lets the more urgent kinds through.
  static final int FOR_DATA = 3;
  static final int FOR_CONTROL = 2;
  static final int FOR_UPDATE = 1;

  final CreditWindow window;

  /** Both ends count from the same start, which is 0 on the wire. */
  Credits(int peerBuffers, long start) {
    window = new CreditWindow(peerBuffers, Layout.BUFFERS, start);
  }

  /** Spends a credit on a message, writes its header and returns its number. */
  long stamp(ByteBuffer memory, int at, int id, int length) {
    long number = window.spend();
    window.advertise();
    Header.write(memory, at, id, window.posted(), length, number, window.received());
    return number;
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
    return window.owed() >= Layout.BUFFERS / 2
        || (peerHas < FOR_DATA && window.posted() > FOR_DATA)
        || peerHas < (awaitsControl ? FOR_CONTROL : FOR_UPDATE);
  }
}
