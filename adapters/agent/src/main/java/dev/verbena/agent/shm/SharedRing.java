package dev.verbena.agent.shm;

import dev.verbena.agent.ring.Ring;
import dev.verbena.linux.Futex;
import dev.verbena.linux.SharedPages;

/**
 * A ring in memory that both ends map. The writer publishes a record, and the reader announces a
 * sleep, by changing the first word of the same empty slot.
 */
final class SharedRing extends Ring {
  /** Pages are touched only as far as a burst needs them. */
  static final int DATA_BYTES = 960 << 10;

  // The two ways that the reader may be asleep on an empty slot.
  private static final int ON_TCP = 1;
  private static final int ON_FUTEX = 2;

  SharedRing(long control, long data) {
    super(control, data, DATA_BYTES);
  }

  @Override
  protected boolean isRead() {
    return MEMORY.getIntAcquire(null, isRead) != 0;
  }

  @Override
  protected long placeFor(int offset) {
    return data + offset;
  }

  @Override
  protected boolean isAwaitedOnTcp(long record) {
    return MEMORY.getLongVolatile(null, slot(record)) == ON_TCP;
  }

  @Override
  protected boolean publish(long record, long word, long tcpOffset) {
    long slot = slot(record);
    MEMORY.putLong(tcpOffsetAddress(slot), tcpOffset);
    // A reader changes an empty slot at most three times. One that goes on harms only itself.
    long before = EMPTY;
    for (int tries = 0; tries < 64; tries++) {
      if (before == ON_TCP && kind(word) == DATA) {
        return false;
      }
      // An announcement wakes nobody who sleeps on TCP, so that sleep passes to the next slot.
      boolean sleepsOn = before == ON_TCP && kind(word) == TCP_FOLLOWS;
      MEMORY.putLong(slot(record + 1), sleepsOn ? ON_TCP : EMPTY);
      long found = MEMORY.compareAndExchangeLong(null, slot, before, word);
      if (found == before) {
        break;
      }
      before = found;
    }
    if (before == ON_FUTEX) {
      Futex.wake(slot);
    }
    return true;
  }

  @Override
  protected boolean fetchCounts() {
    return true;
  }

  @Override
  protected void endWriting() {
    MEMORY.putIntVolatile(null, hasEnded, 1);
  }

  @Override
  protected void discardData() {
    SharedPages.discard(data, DATA_BYTES);
  }

  @Override
  protected boolean isArmed(long record, long word) {
    return word == ON_TCP;
  }

  @Override
  protected boolean arm(long record) {
    long slot = slot(record);
    long word = MEMORY.getLongVolatile(null, slot);
    // A thread that sleeps on the futex wakes by its timeout, and then finds the bytes too.
    return word == ON_TCP
        || (kind(word) < DATA && MEMORY.compareAndSetLong(null, slot, word, ON_TCP));
  }

  @Override
  protected boolean announceFutex(long record) {
    return MEMORY.compareAndSetLong(null, slot(record), EMPTY, ON_FUTEX);
  }

  @Override
  protected void awaitFutex(long record, long timeoutNs) {
    Futex.await(slot(record), ON_FUTEX, timeoutNs);
  }

  @Override
  protected void endReading() {
    MEMORY.putIntVolatile(null, isRead, 0);
  }
}
