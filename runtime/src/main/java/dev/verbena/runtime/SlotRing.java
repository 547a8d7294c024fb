package dev.verbena.runtime;

/**
 * Hands out slots of a buffer in order, and takes them back in that order. A slot is one contiguous
 * range, so that one work request can name it. Slots are numbered from 0 as they are added.
 *
 * <p>It keeps offsets only: the buffer is its user's. It allocates nothing once it is made, and is
 * not thread-safe.
 */
public final class SlotRing {
  /** What {@link #add} returns when there is no room. */
  public static final int FULL = -1;

  private final int maxSlots;
  private final int capacity;
  private final int alignment;
  private final int mask;
  private final int[] offsets;
  private final long[] starts;
  private final int[] lengths;
  private long added;
  private long released;

  // Positions count bytes for ever, with those skipped. Position lapStart is at offset 0.
  private long head;
  private long tail;
  private long lapStart;

  /**
   * Makes a ring of at most {@code maxSlots} slots in {@code capacity} bytes. Each starts at a
   * multiple of {@code alignment}, which is a power of two.
   */
  public SlotRing(int maxSlots, int capacity, int alignment) {
    if (maxSlots < 1 || maxSlots > 1 << 30 || capacity < 0 || Integer.bitCount(alignment) != 1) {
      throw new IllegalArgumentException(
          "No ring has " + maxSlots + " slots in " + capacity + " bytes, aligned to " + alignment);
    }
    this.maxSlots = maxSlots;
    this.capacity = capacity;
    this.alignment = alignment;
    int places = Integer.highestOneBit(2 * maxSlots - 1);
    mask = places - 1;
    offsets = new int[places];
    starts = new long[places];
    lengths = new int[places];
  }

  /** Returns whether {@link #add} would succeed. */
  public boolean canAdd(int length) {
    return size() < maxSlots
        && length <= capacity
        && (length == 0 || head == tail || nextStart(length) + length - head <= capacity);
  }

  /** Adds a slot, and returns its offset or {@link #FULL}. A slot of no length takes no bytes. */
  public int add(int length) {
    if (!canAdd(length)) {
      return FULL;
    }
    if (head == tail) {
      // An empty ring starts over, so that a light load stays in the cache.
      lapStart = tail;
    } else if (length > 0) {
      tail = nextStart(length);
      if (tail - lapStart >= capacity) {
        lapStart = tail;
      }
    }
    int place = (int) added++ & mask;
    starts[place] = tail;
    lengths[place] = length;
    offsets[place] = (int) (tail - lapStart);
    tail += length;
    return offsets[place];
  }

  /** Returns by how many bytes the newest slot can grow. */
  public int roomToExtend() {
    return isEmpty() ? 0 : (int) (Math.min(lapStart, head) + capacity - tail);
  }

  /**
   * Lengthens the newest slot by at most {@link #roomToExtend}, and returns the new bytes' offset.
   */
  public int extend(int more) {
    if (more < 0 || more > roomToExtend()) {
      throw new IllegalArgumentException("The newest slot cannot grow by " + more + " bytes");
    }
    int offset = (int) (tail - lapStart);
    lengths[(int) (added - 1) & mask] += more;
    tail += more;
    return offset;
  }

  /** Takes back every slot whose number is below {@code number}. Earlier numbers do nothing. */
  public void releaseBefore(long number) {
    if (number > added) {
      throw new IllegalArgumentException("Slot " + (number - 1) + " was never added");
    }
    if (number > released) {
      released = number;
      head = number == added ? tail : starts[(int) number & mask];
    }
  }

  /** Returns the offset of a slot that has not been released. */
  public int offset(long number) {
    return offsets[(int) number & mask];
  }

  /** Returns the length of a slot that has not been released. */
  public int length(long number) {
    return lengths[(int) number & mask];
  }

  /** Returns how many slots were ever added, which is the number of the next. */
  public long added() {
    return added;
  }

  /** Returns how many slots were ever released, which is the number of the oldest. */
  public long released() {
    return released;
  }

  /** Returns how many slots are in use. */
  public int size() {
    return (int) (added - released);
  }

  /** Returns whether no slot is in use. */
  public boolean isEmpty() {
    return added == released;
  }

  /** Returns how many bytes are in use, with those skipped between slots. */
  public int bytesInUse() {
    return (int) (tail - head);
  }

  private long nextStart(int length) {
    long offset = (tail - lapStart + alignment - 1) & -alignment;
    return lapStart + (offset + length > capacity ? capacity : offset);
  }
}
