package dev.verbena.agent.card;

import static dev.verbena.agent.card.CardLink.INBOUND;
import static dev.verbena.agent.card.CardLink.INBOUND_DATA;
import static dev.verbena.agent.card.CardLink.OUTBOUND;
import static dev.verbena.agent.card.CardLink.OUTBOUND_DATA;

import dev.verbena.agent.ring.Ring;
import dev.verbena.runtime.Backoff;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/**
 * A ring in the reader's memory, which the writer fills by RDMA writes. Each record ends with an
 * RDMA read of the reader's counts, which also shows that it has landed.
 *
 * <p>Not all cards have atomics, so a sleep and a record meet in two words of the writer's memory.
 * The writer sets {@link #INTENT} and then looks at {@link #SLEEP}. The reader writes the second
 * and then reads the first.
 */
final class CardRing extends Ring {
  // Longs in the writer's page. The reader's page has the copies that its card sends and fills.

  /** 1 more than the number of the record that the reader last slept at. */
  private static final int SLEEP = CONTROL_WORDS_END;

  /** 1 more than the number of the last record that wakes nobody. */
  private static final int INTENT = SLEEP + Long.BYTES;

  /** Set when the reader closes. */
  private static final int CLOSED = INTENT + Long.BYTES;

  /** How long a reader waits, at each try to arm, for a record that the writer intends. */
  private static final long UNDER_WAY_NS = 1_000_000;

  private final CardLink link;
  private final long page;

  /** The writer's count of records, as of the last with data. Sleeps before that are over. */
  private long afterData;

  private long armedAt = -1;
  private long awaitedSlot;

  private final BooleanSupplier hasCome =
      new BooleanSupplier() {
        @Override
        public boolean getAsBoolean() {
          return MEMORY.getLongVolatile(null, awaitedSlot) != EMPTY;
        }
      };

  CardRing(CardLink link, boolean inbound) {
    super(
        link.address + (inbound ? INBOUND : OUTBOUND),
        link.address + (inbound ? INBOUND_DATA : OUTBOUND_DATA),
        CardLink.DATA_BYTES);
    this.link = link;
    page = link.address + (inbound ? INBOUND : OUTBOUND);
  }

  @Override
  protected boolean isRead() {
    return isReachable() && (hasOpened() || (fetchCounts() && hasOpened()));
  }

  private boolean isReachable() {
    return !hasClosed() && link.isUp();
  }

  private boolean hasOpened() {
    return MEMORY.getIntVolatile(null, isRead) != 0;
  }

  private boolean hasClosed() {
    return MEMORY.getLongVolatile(null, page + CLOSED) != 0;
  }

  @Override
  protected long placeFor(int offset) {
    return data;
  }

  @Override
  protected boolean isAwaitedOnTcp(long record) {
    return MEMORY.getLongVolatile(null, page + SLEEP) > afterData;
  }

  @Override
  protected boolean publish(long record, long word, long tcpOffset) throws IOException {
    if (!isReachable() || (kind(word) == DATA && !intend(record))) {
      return false;
    }
    long slot = slot(record);
    MEMORY.putLong(slot, word);
    MEMORY.putLong(tcpOffsetAddress(slot), tcpOffset);
    MEMORY.putLong(slot(record + 1), EMPTY);
    boolean landed;
    synchronized (link) {
      if (length(word) > 0) {
        link.write(OUTBOUND_DATA, INBOUND_DATA + offset(word), length(word));
      }
      copyToReader(tcpOffsetAddress(slot), Long.BYTES);
      copyToReader(slot(record + 1), Long.BYTES);
      if (!link.placesInOrder) {
        readCounts();
      }
      copyToReader(slot, Long.BYTES);
      landed = readCounts();
    }
    if (!landed && length(word) > 0 && !hasClosed()) {
      throw new IOException("Connection reset: its RDMA connection failed: " + link.failure());
    }
    afterData = kind(word) == TCP_FOLLOWS ? afterData : record + 1;
    return true;
  }

  /** Returns whether the reader is awake, and will see the record before it sleeps. */
  private boolean intend(long record) {
    if (isAwaitedOnTcp(record)) {
      return false;
    }
    long before = MEMORY.getAndSetLong(null, page + INTENT, record + 1);
    if (isAwaitedOnTcp(record)) {
      MEMORY.putLongVolatile(null, page + INTENT, before);
      return false;
    }
    return true;
  }

  private void copyToReader(long address, int length) {
    int offset = (int) (address - page);
    link.write(OUTBOUND + offset, INBOUND + offset, length);
  }

  private boolean readCounts() {
    return link.read(INBOUND, OUTBOUND, CONTROL_WORDS_END);
  }

  @Override
  protected boolean fetchCounts() {
    synchronized (link) {
      return isReachable() && readCounts();
    }
  }

  @Override
  protected void endWriting() {
    synchronized (link) {
      if (isReachable()) {
        MEMORY.putInt(hasEnded, 1);
        copyToReader(hasEnded, Integer.BYTES);
        readCounts();
      }
    }
  }

  @Override
  protected void discardData() {}

  @Override
  protected boolean isArmed(long record, long word) {
    return armedAt == record;
  }

  @Override
  protected boolean arm(long record) {
    if (armedAt == record) {
      return true;
    }
    awaitedSlot = slot(record);
    // Once the link is down no record lands, though one may have just before.
    boolean answered = tellWriter(SLEEP, record + 1);
    boolean intended = answered && MEMORY.getLongVolatile(null, page + INTENT) > record;
    if (Backoff.await(hasCome, intended ? UNDER_WAY_NS : 0) || intended) {
      return false;
    }
    armedAt = record;
    return true;
  }

  /** Sets a word of the writer's, and then fetches its intent. Returns whether it could. */
  private boolean tellWriter(int word, long value) {
    synchronized (link) {
      if (!link.isUp()) {
        return false;
      }
      MEMORY.putLong(page + word, value);
      link.write(INBOUND + word, OUTBOUND + word, Long.BYTES);
      return link.read(OUTBOUND + INTENT, INBOUND + INTENT, Long.BYTES);
    }
  }

  @Override
  protected void endReading() {
    MEMORY.putIntVolatile(null, isRead, 0);
    tellWriter(CLOSED, 1);
  }
}
