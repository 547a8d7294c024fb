package dev.verbena.agent.ring;

import static dev.verbena.agent.ring.Ring.MEMORY;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.TrackedSocket;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Puts records into a ring. The monitor keeps the memory mapped. Whatever the peer writes into that
 * memory can spoil only what the peer reads.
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

  /** With more unread bytes in TCP, one more might not fit. */
  private static final int MOST_TCP_BACKLOG = 256;

  /** After so many bytes the writer looks whether it can start at the front again. */
  private static final int STRIDE = 4096;

  private static final int ALIGNMENT = 64;

  /** One slot is for the next record to be, and one for an announcement. */
  private static final int MOST_UNREAD_RECORDS = Ring.SLOTS - 3;

  private final Ring ring;
  private final TrackedSocket socket;
  private final DeadPeerProbe probe = new DeadPeerProbe(this);

  private long published;
  private long knownRead;
  private long knownTcpRead;

  /** Where the next data goes, and how far it may go before the writer looks at the reader. */
  private int tail;

  private int limit;

  private boolean tcpAnnounced = true;
  private boolean owesTcpByte;
  private boolean lastUsedTcp;
  private boolean touched;
  private long publishedAtSweep;
  private long bytes;
  private boolean released;

  /** The reader may lack a record, so no byte may follow it. */
  private @Nullable String failure;

  Outbound(Ring ring, TrackedSocket socket) {
    this.ring = ring;
    this.socket = socket;
  }

  synchronized boolean isRead() {
    return !released && ring.isRead();
  }

  /** Publishes the caller's next bytes as one record, and moves the cursor past them. */
  synchronized Outcome offer(Cursor source) throws IOException {
    if (failure != null) {
      throw new IOException(failure);
    } else if (owesTcpByte || socket.outputOnTcp || !isRead()) {
      return Outcome.USE_TCP;
    }
    int length = (int) Math.min(source.remaining, Ring.MOST_BYTES);
    if (!hasRoom(length)
        || (length > STRIDE && ring.isAwaitedOnTcp(published) && hasTcpBacklog())) {
      return Outcome.BEHIND;
    }
    source.copyTo(ring.placeFor(tail), length);
    touched = true;
    if (!probe.isDue() && publish(Ring.DATA, length)) {
      lastUsedTcp = false;
      advance(source, length);
      return Outcome.PUBLISHED;
    }
    if (hasTcpBacklog()) {
      return Outcome.BEHIND;
    } else if (!publish(Ring.DATA_AND_TCP_BYTE, length - 1)) {
      return Outcome.USE_TCP;
    }
    owesTcpByte = true;
    advance(source, length - 1);
    return Outcome.PUBLISHED_BUT_ONE;
  }

  private boolean hasTcpBacklog() {
    return unreadInTcp() > MOST_TCP_BACKLOG
        && (!ring.fetchCounts() || unreadInTcp() > MOST_TCP_BACKLOG);
  }

  private long unreadInTcp() {
    return socket.tcpWritten - MEMORY.getLongVolatile(null, ring.tcpRead);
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
    // Only true counts may keep a writer waiting.
    knownTcpRead =
        Math.clamp(MEMORY.getLongVolatile(null, ring.tcpRead), knownTcpRead, socket.tcpWritten);
    return recordsRead() + knownTcpRead;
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

  /**
   * Sends the reader to the TCP socket, for which there is always a slot. Returns whether bytes may
   * go there.
   */
  synchronized boolean announceTcp() {
    if (!tcpAnnounced && !released) {
      tcpAnnounced = true;
      try {
        publish(Ring.TCP_FOLLOWS, 0);
      } catch (IOException _) {
        // The failure is kept for the next write.
      }
    }
    return failure == null;
  }

  synchronized void end() {
    if (!released) {
      ring.endWriting();
      announceTcp();
    }
  }

  private boolean publish(int kind, int length) throws IOException {
    try {
      boolean done = ring.publish(published, Ring.word(kind, length, tail), socket.tcpWritten);
      published += done ? 1 : 0;
      return done;
    } catch (IOException e) {
      failure = e.getMessage();
      // The peer must not take the close for the stream's end.
      JdkCalls.get().resetOnClose(socket.fd);
      throw e;
    }
  }

  /** Moves the tail to where there is room for a record, if anywhere. */
  private boolean hasRoom(int length) {
    return fits(length) || findRoom(length) || (ring.fetchCounts() && findRoom(length));
  }

  private boolean fits(int length) {
    return tail + length <= limit && published - knownRead < MOST_UNREAD_RECORDS;
  }

  private boolean findRoom(int length) {
    int end = ring.dataBytes;
    if (recordsRead() == published) {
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
    return fits(length);
  }

  long recordsRead() {
    knownRead = Math.clamp(MEMORY.getLongVolatile(null, ring.recordsRead), knownRead, published);
    return knownRead;
  }

  /** Returns whether the last write is known to be unread, and TCP knows nothing of it. */
  synchronized boolean hasUnreadBytes() {
    return !released && !lastUsedTcp && hasUnreadRecords();
  }

  boolean hasUnreadRecords() {
    return ring.fetchCounts() && published - recordsRead() > (tcpAnnounced ? 1 : 0);
  }

  /** Gives the data's pages back if all is read, and nothing was written since the last call. */
  synchronized void sweep() {
    if (touched && !released && published == publishedAtSweep && !hasUnreadRecords()) {
      ring.discardData();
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
