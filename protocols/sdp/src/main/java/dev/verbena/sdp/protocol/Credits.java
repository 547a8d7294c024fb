package dev.verbena.sdp.protocol;

import java.nio.ByteBuffer;

/** Numbers messages, and counts the receives that each end knows the other to have posted. */
final class Credits {
  // The credits that a message needs. What is kept back lets the more urgent kinds through.
  static final int FOR_DATA = 3;
  static final int FOR_CONTROL = 2;
  static final int FOR_UPDATE = 1;

  private long sent;
  private long acknowledged;
  private long received;
  private int available;
  private int posted = Layout.BUFFERS;
  private int peerHas = Layout.BUFFERS;

  /** Both ends count from the same start, which is 0 on the wire. */
  Credits(long start) {
    sent = start;
    acknowledged = start;
    received = start;
  }

  void grant(int credits) {
    available = credits;
  }

  boolean has(int needed) {
    return available >= needed;
  }

  long sent() {
    return sent;
  }

  long acknowledged() {
    return acknowledged;
  }

  int posted() {
    return posted;
  }

  void reposted() {
    posted++;
  }

  /** Spends a credit on a message, writes its header and returns its number. */
  long stamp(ByteBuffer memory, int at, int id, int length) {
    available--;
    peerHas = posted;
    Header.write(memory, at, id, posted, length, ++sent, received);
    return sent;
  }

  /** Takes in the header of a message that has arrived. */
  void take(ByteBuffer memory, int at) throws Violation {
    int buffers = memory.getChar(at + Header.BUFFERS);
    int underWay = (int) sent - memory.getInt(at + Header.ACKNOWLEDGED);
    Violation.unless(
        memory.getInt(at + Header.SEQUENCE) == (int) (received + 1),
        "a message is out of sequence");
    Violation.unless(
        underWay >= 0 && underWay <= sent - acknowledged, "it acknowledged the wrong message");
    Violation.unless(buffers >= underWay, "it took back credits that were spent");
    Violation.unless(peerHas > 0, "it sent without a credit");
    received++;
    posted--;
    peerHas--;
    acknowledged = sent - underWay;
    available = buffers - underWay;
  }

  /**
   * Returns whether an update may be sent. It must raise the peer's credits, or else two that cross
   * could leave both ends with none.
   */
  boolean canUpdate() {
    return has(FOR_UPDATE) && posted > peerHas;
  }

  /**
   * Returns whether the peer needs an update. An update costs its sender a credit, so one that only
   * just lifts the peer to what it needs would be answered in kind, for ever.
   *
   * @param awaitsControl whether this end waits for a control message, which ends such a rally
   */
  boolean isUpdateDue(boolean awaitsControl) {
    return posted - peerHas >= Layout.BUFFERS / 2
        || (peerHas < FOR_DATA && posted > FOR_DATA)
        || peerHas < (awaitsControl ? FOR_CONTROL : FOR_UPDATE);
  }
}
