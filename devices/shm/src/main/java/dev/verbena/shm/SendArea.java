package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.linux.AddressSpace;
import dev.verbena.linux.MemoryFile;
import dev.verbena.runtime.Rings;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;

/**
 * The shared memory that one end of a connection makes and writes: status words, each group on
 * cache lines of its own, and the ring of its requests. The peer writes only to take a wake-up and
 * to answer a request in place. Nothing read from either send area is trusted.
 *
 * <p>The mapping is not guarded against use after {@link #unmap}. Its connection uses it only under
 * its lock, and drops it in the same step.
 */
final class SendArea {
  /** The most regions that an end grants at once. Any more take the slow way. */
  static final int GRANT_SLOTS = 4096;

  private static final int MIN_RING = 16 << 10;
  private static final int MAX_RING = 256 << 10;
  private static final int RING_BYTES_PER_REQUEST = 256;

  private static final int ENDING = 0;
  private static final int WAKE = 4;
  private static final int REVOCATIONS = 8;
  private static final int CONSUMED = 128;
  private static final int TOUCHING = 256;
  private static final int GRANTS = 384;

  /** Where the {@link WindowTable} starts. */
  static final int WINDOWS = 5 * 4096;

  /** Where the ring starts. */
  static final int RING = WINDOWS + WindowTable.BYTES;

  /**
   * An access through it takes a fifth of the instructions. Only the status words and the records
   * of small sends go through it, at offsets that are constant or have been checked against the
   * ring.
   */
  static final MemorySegment ANYWHERE = AddressSpace.ALL;

  private static final VarHandle INT = JAVA_INT.varHandle();
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  final MemorySegment memory;

  /** Where {@link #memory} lies in {@link #ANYWHERE}. */
  final long base;

  private SendArea(MemorySegment memory) {
    base = memory.address();
    this.memory = memory;
  }

  /** Makes the file for a send area whose ring suits a send queue. */
  static int createFile(int sendDepth) {
    int ring = Math.clamp(Rings.sizeFor(sendDepth * RING_BYTES_PER_REQUEST), MIN_RING, MAX_RING);
    return MemoryFile.create((long) RING + ring);
  }

  /** Returns the size of a file that can be a send area, else -1. */
  static long sizeOf(int file) {
    long size = file < 0 ? -1 : MemoryFile.sealedSize(file);
    long ring = size - RING;
    return ring >= MIN_RING && ring <= MAX_RING && Long.bitCount(ring) == 1 ? size : -1;
  }

  static SendArea map(int file) {
    return new SendArea(MemoryFile.map(file, sizeOf(file)));
  }

  void unmap() {
    MemoryFile.unmap(memory);
  }

  int ringSize() {
    return (int) memory.byteSize() - RING;
  }

  /** Returns the header at a position of the ring, or 0 if no record has been published there. */
  long header(long position, int ringSize) {
    return (long) LONG.getAcquire(ANYWHERE, base + RING + (position & (ringSize - 1)));
  }

  /** Returns 0 while the end works, and then an {@link Ending}. */
  int ending() {
    return (int) INT.getVolatile(ANYWHERE, base + ENDING);
  }

  void setEnding(int ending) {
    INT.setVolatile(ANYWHERE, base + ENDING, ending);
  }

  /** Returns the {@link Doorbell}'s word. */
  int wake() {
    return (int) INT.getVolatile(ANYWHERE, base + WAKE);
  }

  long wakeAddress() {
    return base + WAKE;
  }

  void setWake(int wake) {
    INT.setVolatile(ANYWHERE, base + WAKE, wake);
  }

  boolean changeWake(int expected, int wake) {
    return INT.compareAndSet(ANYWHERE, base + WAKE, expected, wake);
  }

  /** Returns how far the end has run the other's ring. It acknowledges all before that. */
  long consumed() {
    return (long) LONG.getAcquire(ANYWHERE, base + CONSUMED);
  }

  void setConsumed(long position) {
    LONG.setRelease(ANYWHERE, base + CONSUMED, position);
  }

  /** Returns whether the end is in the middle of a direct access to the other's memory. */
  boolean isTouching() {
    return (int) INT.getVolatile(ANYWHERE, base + TOUCHING) != 0;
  }

  void setTouching(int touching) {
    INT.setRelease(ANYWHERE, base + TOUCHING, touching);
  }

  /** Returns the serial number of the live grant in a slot, or 0. */
  int grant(int slot) {
    return (int) INT.getAcquire(ANYWHERE, grantAt(slot));
  }

  void setGrant(int slot, int serial) {
    INT.setVolatile(ANYWHERE, grantAt(slot), serial);
  }

  /** Returns a number that changes after any grant has ended. */
  int revocations() {
    return (int) INT.getVolatile(ANYWHERE, base + REVOCATIONS);
  }

  void countRevocation() {
    INT.setVolatile(ANYWHERE, base + REVOCATIONS, revocations() + 1);
  }

  private long grantAt(int slot) {
    return base + GRANTS + (long) Objects.checkIndex(slot, GRANT_SLOTS) * Integer.BYTES;
  }
}
