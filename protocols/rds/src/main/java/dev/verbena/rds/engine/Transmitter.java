package dev.verbena.rds.engine;

import dev.verbena.rds.engine.Outgoing.Stage;

/**
 * Feeds one link: the greeting, then the congestion map whenever it has changed, the outbox, and
 * acknowledgements that found no message to ride on.
 */
final class Transmitter {
  private final Session session;
  private final Link link;
  private final Outbox outbox;
  private final ByteRing map;
  private final long bytesPerAcknowledgement;
  private final Header header = new Header();
  private boolean greetingDue = true;
  private boolean mapDue = true;
  private boolean acknowledgementDue;
  private long acknowledged;
  private long unrequested;
  private int mapOffset;
  private int offset;
  private int flags;

  Transmitter(Session session, Link link, Outbox outbox, ByteRing map, long sendBuffer) {
    this.session = session;
    this.link = link;
    this.outbox = outbox;
    this.map = map;
    bytesPerAcknowledgement = sendBuffer / 4;
  }

  Link link() {
    return link;
  }

  boolean isMidMessage() {
    return offset > 0;
  }

  void sendMap() {
    mapDue = true;
  }

  void sendAcknowledgement() {
    acknowledgementDue = true;
  }

  boolean owesAcknowledgement() {
    return acknowledgementDue || acknowledged != session.acknowledgement();
  }

  /** Returns whether everything was written. */
  boolean run() {
    boolean all = (!greetingDue || greet()) && writeAll();
    link.flush();
    return all;
  }

  private boolean writeAll() {
    while (true) {
      Outgoing next = session.isGreeted() ? outbox.next() : null;
      boolean moved;
      if (offset == 0 && (mapDue || mapOffset > 0)) {
        moved = writeMap();
      } else if (next != null) {
        moved = next.stage == Stage.QUEUED ? start(next) : write(next);
      } else {
        return !acknowledgementDue || writeBare(0);
      }
      if (!moved) {
        return false;
      }
    }
  }

  private boolean greet() {
    greetingDue = !writeBare(session.generation());
    return !greetingDue;
  }

  /**
   * Over TCP, Linux takes even this frame's sequence, 0, for the last that it has seen, and would
   * then accept messages twice. Marked as retransmitted, the frame is dropped as old.
   */
  private boolean writeBare(int generation) {
    header.set(0, 0, 0, 0, Header.RETRANSMITTED);
    if (generation != 0) {
      header.extend(Header.GENERATION, generation);
    }
    return put(map, 0, 0, true) != Link.FULL;
  }

  private boolean writeMap() {
    header.set(0, CongestionMap.BYTES, 0, 0, Header.CONGESTION_MAP);
    int written = put(map, 0, mapOffset, false);
    if (written == Link.FULL) {
      return false;
    }
    mapDue &= mapOffset > 0;
    mapOffset = (mapOffset + written) % CongestionMap.BYTES;
    return true;
  }

  private boolean start(Outgoing entry) {
    if (!link.start(entry.transfer())) {
      return false;
    }
    outbox.started(entry);
    if (entry.transfer().fenced) {
      link.fence();
    }
    return true;
  }

  private boolean write(Outgoing entry) {
    if (offset == 0) {
      if (entry.sequence <= outbox.acknowledged()) {
        outbox.advance();
        return true;
      }
      flags = flagsFor(entry);
    }
    header.set(entry.sequence, entry.length, entry.sourcePort, entry.destinationPort, flags);
    if (entry.extension != Header.NONE) {
      header.extend(entry.extension, entry.extensionValue);
    }
    // The map goes before the acknowledgement of what filled a port, which bounds the overshoot.
    int written = put(outbox.bytes(), entry.position, offset, offset == 0);
    if (written == Link.FULL) {
      return false;
    } else if (offset == 0) {
      session.counts().countSent(entry.wasSent);
      unrequested =
          header.has(Header.ACK_REQUIRED) ? 0 : unrequested + entry.length + Port.OVERHEAD;
      outbox.sending(entry);
    }
    offset += written;
    if (offset == entry.length) {
      offset = 0;
      outbox.advance();
    }
    return true;
  }

  /** Linux acknowledges only when asked. This library also does after a short delay. */
  private int flagsFor(Outgoing entry) {
    if (entry.wasSent) {
      return Header.RETRANSMITTED | Header.ACK_REQUIRED;
    }
    boolean ask =
        !session.peerIsVerbena()
            || entry.needsConfirming
            || unrequested + entry.length >= bytesPerAcknowledgement;
    return ask ? Header.ACK_REQUIRED : 0;
  }

  private int put(ByteRing ring, long position, int at, boolean acknowledge) {
    header.acknowledgement = acknowledge ? session.acknowledgement() : 0;
    int written = link.write(header, ring, position, at);
    if (acknowledge && written != Link.FULL) {
      acknowledged = header.acknowledgement;
      acknowledgementDue = false;
    }
    return written;
  }
}
