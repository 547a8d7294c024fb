package dev.verbena.agent.shm;

import static dev.verbena.agent.shm.Ring.MEMORY;

import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.linux.Futex;
import dev.verbena.linux.SharedPages;

/**
 * Puts records into a ring. Nothing here waits, and the monitor keeps the memory mapped. Whatever
 * the peer writes into that memory can spoil only what the peer reads.
 */
final class Outbound {
  /** What became of an offer. */
  enum Outcome {
    PUBLISHED,
    /** All but the last byte was published. That one must go over TCP, and wakes the reader. */
    PUBLISHED_BUT_ONE,
    /** The reader has yet to make room, or to read what TCP holds. */
    BEHIND,
    USE_TCP
  }

  /**
   * A write goes over TCP in part if nothing was written, or nothing read, for so long. A write to
   * a dead peer so fails as it does on TCP.
   */
  private static final long PROBE_NS = 20_000_000;

  /** With more unread bytes in TCP, one more might not fit. */
  private static final int MOST_TCP_BACKLOG = 256;

  /** After so many bytes the writer looks whether it can start at the front again. */
  private static final int STRIDE = 4096;

  private static final int ALIGNMENT = 64;

  private final Ring ring;
  private final TrackedSocket socket;

  private long published;
  private long knownRead;
  private long knownTcpRead;

  /** Where the next data goes, and how far it may go before the writer looks at the reader. */
  private int tail;

  private int limit;
  private boolean tcpAnnounced = true;
  private boolean owesTcpByte;
  private boolean lastUsedTcp;
  private long lastWriteNs;
  private long lastCheckNs;
  private long readAtCheck;
  private boolean justProbed;
  private boolean touched;
  private long publishedAtSweep;
  private long bytes;
  private boolean released;

  Outbound(Ring ring, TrackedSocket socket) {
    this.ring = ring;
    this.socket = socket;
    lastWriteNs = lastCheckNs = System.nanoTime();
  }

  synchronized boolean isRead() {
    return !released && MEMORY.getIntAcquire(null, ring.isRead) != 0;
  }

  /** Publishes the caller's next bytes as one record, and moves the cursor past them. */
  synchronized Outcome offer(Cursor source) {
    if (owesTcpByte || socket.outputOnTcp || !isRead()) {
      return Outcome.USE_TCP;
    }
    int length = (int) Math.min(source.remaining, Ring.MOST_BYTES);
    if (!hasRoom(length)) {
      return Outcome.BEHIND;
    }
    source.copyTo(ring.data + tail, length);
    touched = true;
    if (!mustProbe() && publish(Ring.DATA, length)) {
      lastUsedTcp = false;
      advance(source, length);
      return Outcome.PUBLISHED;
    }
    if (hasTcpBacklog()) {
      return Outcome.BEHIND;
    }
    publish(Ring.DATA_AND_TCP_BYTE, length - 1);
    owesTcpByte = true;
    advance(source, length - 1);
    return Outcome.PUBLISHED_BUT_ONE;
  }

  private boolean hasTcpBacklog() {
    return socket.tcpWritten - MEMORY.getLongVolatile(null, ring.tcpRead) > MOST_TCP_BACKLOG;
  }

  /** Returns whether an offer would no longer find the reader behind. */
  synchronized boolean hasCaughtUp(int length) {
    return socket.outputOnTcp || !isRead() || (!hasTcpBacklog() && hasRoom(length));
  }

  /** Returns a number that changes as the reader reads. */
  synchronized long progress() {
    if (released) {
      return 0;
    }
    lookAtReader();
    // Only true counts may keep a writer waiting.
    knownTcpRead =
        Math.clamp(MEMORY.getLongVolatile(null, ring.tcpRead), knownTcpRead, socket.tcpWritten);
    return knownRead + knownTcpRead;
  }

  private boolean mustProbe() {
    long nowNs = System.nanoTime();
    long pauseNs = nowNs - lastWriteNs;
    lastWriteNs = nowNs;
    if (nowNs - lastCheckNs <= PROBE_NS) {
      // On TCP it is the second write that fails.
      boolean again = justProbed;
      justProbed = false;
      return again && hasUnreadRecords();
    }
    lastCheckNs = nowNs;
    lookAtReader();
    boolean stalled = knownRead == readAtCheck;
    readAtCheck = knownRead;
    justProbed = stalled || pauseNs > PROBE_NS;
    return justProbed;
  }

  private void advance(Cursor source, int length) {
    source.skip(length);
    bytes += length;
    tail += (length + ALIGNMENT - 1) & -ALIGNMENT;
    tcpAnnounced = false;
  }

  /** Notes that the kernel has taken bytes. */
  synchronized void wroteToTcp() {
    owesTcpByte = false;
    lastUsedTcp = true;
  }

  /** Sends the reader to the TCP socket. There is always a slot for this. */
  synchronized void announceTcp() {
    if (!tcpAnnounced && !released) {
      tcpAnnounced = true;
      publish(Ring.TCP_FOLLOWS, 0);
    }
  }

  synchronized void end() {
    if (!released) {
      MEMORY.putIntVolatile(null, ring.hasEnded, 1);
      announceTcp();
    }
  }

  /** Returns false for plain data that would not wake the reader. */
  private boolean publish(int kind, int length) {
    long slot = ring.slot(published);
    long word = Ring.word(kind, length, tail);
    MEMORY.putLong(Ring.tcpOffsetAddress(slot), socket.tcpWritten);
    // A reader changes an empty slot at most three times. One that goes on harms only itself.
    long before = Ring.EMPTY;
    for (int tries = 0; tries < 64; tries++) {
      if (before == Ring.ON_TCP && kind == Ring.DATA) {
        return false;
      }
      // An announcement wakes nobody who sleeps on TCP, so that sleep passes to the next slot.
      boolean sleepsOn = before == Ring.ON_TCP && kind == Ring.TCP_FOLLOWS;
      MEMORY.putLong(ring.slot(published + 1), sleepsOn ? Ring.ON_TCP : Ring.EMPTY);
      long found = MEMORY.compareAndExchangeLong(null, slot, before, word);
      if (found == before) {
        break;
      }
      before = found;
    }
    published++;
    if (before == Ring.ON_FUTEX) {
      Futex.wake(slot);
    }
    return true;
  }

  /** Moves the tail to where there is room for a record, if anywhere. */
  private boolean hasRoom(int length) {
    // One slot is for the next record to be, and one for an announcement.
    if (tail + length <= limit && published - knownRead < Ring.SLOTS - 3) {
      return true;
    }
    lookAtReader();
    int end = Ring.DATA_BYTES;
    if (knownRead == published) {
      tail = 0;
    } else {
      int oldest = Math.clamp(Ring.offset(MEMORY.getLong(ring.slot(knownRead))), 0, end);
      if (oldest <= tail && tail + length > end && length + ALIGNMENT <= oldest) {
        tail = 0;
      }
      if (oldest > tail) {
        end = (oldest - ALIGNMENT) & -ALIGNMENT;
      }
    }
    limit = Math.min(end, tail + Math.max(length, STRIDE));
    return tail + length <= limit && published - knownRead < Ring.SLOTS - 3;
  }

  private void lookAtReader() {
    knownRead = Math.clamp(MEMORY.getLongVolatile(null, ring.recordsRead), knownRead, published);
  }

  /** Returns whether the last write is unread, and TCP knows nothing of it. */
  synchronized boolean hasUnreadBytes() {
    return !released && !lastUsedTcp && hasUnreadRecords();
  }

  private boolean hasUnreadRecords() {
    lookAtReader();
    return published - knownRead > (tcpAnnounced ? 1 : 0);
  }

  /** Gives the data's pages back if all is read, and nothing was written since the last call. */
  synchronized void sweep() {
    if (touched && !released && published == publishedAtSweep && !hasUnreadRecords()) {
      SharedPages.discard(ring.data, Ring.DATA_BYTES);
      touched = false;
    }
    publishedAtSweep = published;
  }

  synchronized long bytes() {
    return bytes;
  }

  synchronized void release() {
    released = true;
  }
}
