package dev.verbena.agent.ring;

import static dev.verbena.agent.ring.Ring.MEMORY;

import dev.verbena.agent.boot.TrackedSocket;

/**
 * Merges a ring's records and the bytes of TCP into one stream. The monitor keeps the memory
 * mapped. Each slot is read once and checked, since the peer can change it.
 */
final class Inbound {
  /** Where the next bytes are. */
  enum Next {
    HERE,
    TCP,
    UNKNOWN
  }

  /** The most that is read from TCP at once, and so the most that is ever held. */
  private static final int MOST_TCP_BYTES = 1 << 20;

  /** In shared memory, only an announcement or another thread's sleep makes a try fail. */
  private static final int MOST_ARM_TRIES = 8;

  private final Ring ring;
  private final TrackedSocket socket;

  /** Bytes of the TCP stream that the program has been given, and that have been read. */
  private long tcpGiven;

  private long tcpTaken;

  /** Bytes that were read from TCP ahead of a record that comes before them. */
  private long held;

  private int heldCapacity;
  private int heldStart;

  // The oldest unfinished record, if its kind is not EMPTY.
  private long recordsRead;
  private int kind = Ring.EMPTY;
  private int offset;
  private int length;
  private long tcpOffset;

  private boolean open;
  private boolean tcpAnnounced = true;
  private boolean tcpEnded;
  private boolean broken;

  /** The ring could not be armed, so the next read is to look again before anyone sleeps. */
  private boolean recordUnderWay;

  private long bytes;
  private boolean released;

  Inbound(Ring ring, TrackedSocket socket) {
    this.ring = ring;
    this.socket = socket;
  }

  /** Lets the peer send records. The thread that reads calls it, so no plain read is under way. */
  synchronized void open() {
    if (!released) {
      open = true;
      tcpGiven = tcpTaken = socket.tcpRead;
      MEMORY.putLong(ring.tcpRead, tcpTaken);
      MEMORY.putIntVolatile(null, ring.isRead, 1);
    }
  }

  /** Stops the peer sending records, and returns whether any bytes are unread. */
  synchronized boolean end() {
    if (released) {
      return false;
    }
    ring.endReading();
    return available() > 0;
  }

  /** Copies what is here and next in the stream, and returns how many bytes that was. */
  synchronized long drain(Cursor target) {
    long before = target.remaining;
    recordUnderWay = false;
    while (target.remaining > 0 && !released) {
      loadRecord();
      if (isRecordDue()) {
        int copied = target.fill(ring.data + offset, length);
        offset += copied;
        length -= copied;
        bytes += copied;
        if (length == 0) {
          finishRecord();
        }
      } else if (heldBeforeRecord() > 0) {
        int copied = target.fill(held + heldStart, heldBeforeRecord());
        heldStart += copied;
        tcpGiven += copied;
      } else {
        break;
      }
    }
    return before - target.remaining;
  }

  /** Returns how many bytes to ask TCP for, when nothing here comes next. */
  synchronized int tcpWanted(Cursor target) {
    long wanted = kind == Ring.EMPTY ? MOST_TCP_BYTES : Math.max(1, tcpOffset - tcpTaken);
    return (int) Math.min(Math.min(wanted, MOST_TCP_BYTES), target.length);
  }

  /**
   * Takes bytes that were just read from TCP to the cursor. It moves past those that come next, and
   * holds those that a record comes before. Returns how many it moved past.
   */
  synchronized int tookFromTcp(Cursor target, int count) {
    if (released) {
      return 0;
    }
    tcpTaken += count;
    MEMORY.putLongRelease(null, ring.tcpRead, tcpTaken);
    loadRecord();
    int next = kind == Ring.EMPTY ? count : Math.clamp(tcpOffset - tcpGiven, 0, count);
    if (next < count) {
      hold(target.address + next, count - next);
    }
    tcpGiven += next;
    target.skip(next);
    return next;
  }

  private void hold(long address, int count) {
    if (count > heldCapacity) {
      freeHeld();
      int capacity = Math.max(64, Integer.highestOneBit(2 * count - 1));
      held = MEMORY.allocateMemory(capacity);
      heldCapacity = capacity;
    }
    MEMORY.copyMemory(address, held, count);
    heldStart = 0;
  }

  /** Notes that TCP has ended or failed, so no record waits for its last byte any more. */
  synchronized void tcpEnded() {
    tcpEnded = true;
  }

  synchronized Next next() {
    if (!open || released) {
      return Next.TCP;
    }
    long word = loadRecord();
    // A record with no bytes has a TCP byte, unless TCP has ended, which the kernel reports too.
    if (isRecordDue() || tcpTaken > tcpGiven || broken || recordUnderWay) {
      return Next.HERE;
    }
    return kind != Ring.EMPTY || tcpAnnounced || ring.isArmed(recordsRead, word)
        ? Next.TCP
        : Next.UNKNOWN;
  }

  /** Returns whether the peer is known to have written to TCP, or to be about to. */
  synchronized boolean expectsTcp() {
    return kind != Ring.EMPTY || tcpAnnounced;
  }

  /** Makes the next record come with a byte on TCP. Returns false if bytes are here. */
  synchronized boolean arm() {
    for (int tries = 0; tries < MOST_ARM_TRIES; tries++) {
      if (next() == Next.HERE) {
        return false;
      } else if (!open || released || kind != Ring.EMPTY || ring.arm(recordsRead)) {
        return true;
      }
    }
    recordUnderWay = true;
    return false;
  }

  /**
   * Sleeps on the ring's futex, if it has one and the next bytes may come there. Says if it did.
   */
  boolean sleepOnFutex(long timeoutNs) {
    long record;
    synchronized (this) {
      if (next() != Next.UNKNOWN || !ring.announceFutex(recordsRead)) {
        return false;
      }
      record = recordsRead;
    }
    ring.awaitFutex(record, timeoutNs);
    return true;
  }

  /** Returns how many bytes are here and have none before them that TCP has yet to bring. */
  synchronized int available(int inKernel) {
    if (!open || released) {
      return 0;
    }
    loadRecord();
    long total = tcpTaken - tcpGiven;
    long arrived = tcpTaken + inKernel;
    for (int i = 0; kind != Ring.EMPTY && i < Ring.SLOTS; i++) {
      long slot = ring.slot(recordsRead + i);
      long word = MEMORY.getLongVolatile(null, slot);
      long needed = MEMORY.getLong(Ring.tcpOffsetAddress(slot));
      if (Ring.kind(word) == Ring.DATA_AND_TCP_BYTE) {
        needed++;
      }
      if (Ring.kind(word) < Ring.DATA || needed > arrived) {
        break;
      }
      total += i == 0 ? length : Math.min(Ring.length(word), Ring.MOST_BYTES);
    }
    return (int) total;
  }

  private int available() {
    return available(Integer.MAX_VALUE);
  }

  /** Takes in the next record, if there is none yet, and returns the last word that it read. */
  private long loadRecord() {
    long word = Ring.EMPTY;
    for (int announcements = 0; kind == Ring.EMPTY && !broken; announcements++) {
      long slot = ring.slot(recordsRead);
      word = MEMORY.getLongVolatile(null, slot);
      if (Ring.kind(word) < Ring.DATA) {
        break;
      }
      kind = Ring.kind(word);
      offset = Ring.offset(word);
      length = Ring.length(word);
      tcpOffset = MEMORY.getLong(Ring.tcpOffsetAddress(slot));
      tcpAnnounced = kind == Ring.TCP_FOLLOWS;
      if (!isRecordValid() || announcements > 1) {
        broken = true;
        kind = Ring.EMPTY;
      } else if (tcpAnnounced) {
        finishRecord();
      }
    }
    return word;
  }

  private boolean isRecordValid() {
    return kind == Ring.TCP_FOLLOWS
        || ((kind == Ring.DATA ? length > 0 : kind == Ring.DATA_AND_TCP_BYTE)
            && offset >= 0
            && offset <= ring.dataBytes - length
            && tcpOffset >= tcpGiven);
  }

  private boolean isRecordDue() {
    return kind != Ring.EMPTY
        && tcpOffset == tcpGiven
        && (kind == Ring.DATA || tcpTaken > tcpGiven || tcpEnded);
  }

  private int heldBeforeRecord() {
    return (int) ((kind == Ring.EMPTY ? tcpTaken : Math.min(tcpTaken, tcpOffset)) - tcpGiven);
  }

  private void finishRecord() {
    kind = Ring.EMPTY;
    MEMORY.putLongRelease(null, ring.recordsRead, ++recordsRead);
  }

  /** Returns whether the peer has written a record that makes no sense. */
  synchronized boolean isBroken() {
    return broken;
  }

  /** Returns whether the peer has shut down or closed, rather than died. */
  synchronized boolean hasEndedInOrder() {
    return released || MEMORY.getIntVolatile(null, ring.hasEnded) != 0;
  }

  synchronized long bytes() {
    return bytes;
  }

  /** Frees the memory for held bytes, if there are none. */
  synchronized void sweep() {
    if (tcpTaken == tcpGiven && heldCapacity > 64) {
      freeHeld();
    }
  }

  synchronized void release() {
    released = true;
    freeHeld();
  }

  private void freeHeld() {
    MEMORY.freeMemory(held);
    held = 0;
    heldCapacity = 0;
  }
}
