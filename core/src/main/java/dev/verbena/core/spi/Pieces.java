package dev.verbena.core.spi;

import dev.verbena.core.Region;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A scatter/gather list. Each range is known to be inside its region.
 *
 * <p>Here and in the other reused objects, a reference is stored only when it changes: under G1
 * such a store can cost a memory fence, which is more than the rest of a post.
 */
public final class Pieces {
  // Nearly every request has one piece, so the first is kept out of the arrays.
  private @Nullable AbstractRegion first;
  private long firstOffset;
  private long firstLength;
  private final AbstractRegion[] regions;
  private final long[] ranges;
  private int count;
  private long total;

  public Pieces(int capacity) {
    regions = new AbstractRegion[capacity];
    ranges = new long[2 * capacity];
  }

  public int count() {
    return count;
  }

  /** Returns the sum of the lengths. */
  public long total() {
    return total;
  }

  public AbstractRegion region(int index) {
    return index == 0 ? Objects.requireNonNull(first) : regions[index];
  }

  public long offset(int index) {
    return index == 0 ? firstOffset : ranges[2 * index];
  }

  public long length(int index) {
    return index == 0 ? firstLength : ranges[2 * index + 1];
  }

  public void clear() {
    count = 0;
    total = 0;
  }

  /** Adds a piece with no checks. */
  public void add(AbstractRegion region, long offset, long length) {
    int index = count;
    if (index == 0) {
      if (first != region) {
        first = region;
      }
      firstOffset = offset;
      firstLength = length;
    } else {
      regions[index] = region;
      ranges[2 * index] = offset;
      ranges[2 * index + 1] = length;
    }
    count = index + 1;
    total += length;
  }

  public void copyFrom(Pieces other) {
    clear();
    if (other.count == 1) {
      add(other.region(0), other.firstOffset, other.firstLength);
      return;
    }
    for (int i = 0; i < other.count; i++) {
      add(other.region(i), other.offset(i), other.length(i));
    }
  }

  /** Moves the one piece of a burst, within the range that {@link #checkBurst} has checked. */
  void moveTo(long offset) {
    firstOffset = offset;
  }

  /** Checks that a burst which starts with these pieces stays inside their region. */
  void checkBurst(int messages, long stride) {
    if (count > 1) {
      throw new IllegalArgumentException(
          "Each message of a burst has at most one piece, not " + count + "; use batched()");
    }
    checkBurst(messages, stride, count == 0 ? Long.MAX_VALUE : region(0).size() - end());
  }

  /** Checks a burst whose memory has {@code spare} bytes after the first message. */
  static void checkBurst(int messages, long stride, long spare) {
    if (messages < 0 || stride < 0) {
      throw new IllegalArgumentException(
          "A burst's count and stride cannot be negative, but are %d and %d"
              .formatted(messages, stride));
    } else if (messages > 1 && stride > spare / (messages - 1)) {
      throw new IndexOutOfBoundsException(
          "%d messages at a stride of %d bytes run past their memory, which holds %d"
              .formatted(messages, stride, spare / stride + 1));
    }
  }

  private long end() {
    return firstOffset + firstLength;
  }

  /** Adds a piece that a user named, and returns its region. */
  AbstractRegion addChecked(AbstractDomain domain, Region region, long offset, long length) {
    AbstractRegion own = check(domain, region, offset, length);
    if (count != 0 && count == regions.length) {
      throw tooMany();
    }
    add(own, offset, length);
    return own;
  }

  static AbstractRegion check(AbstractDomain domain, Region region, long offset, long length) {
    if (!(region instanceof AbstractRegion own) || own.domain() != domain) {
      throw foreign(region);
    }
    if ((offset | length) < 0 || length > own.size() - offset) {
      throw outside(own, offset, length);
    }
    return own;
  }

  static IllegalArgumentException readOnly() {
    return new IllegalArgumentException("The region is read-only, so nothing can arrive in it");
  }

  private IllegalArgumentException tooMany() {
    return new IllegalArgumentException(
        "A request here has at most " + regions.length + " piece(s); raise maxPieces");
  }

  private static IllegalArgumentException foreign(Region region) {
    Objects.requireNonNull(region, "region");
    return new IllegalArgumentException(
        "The region belongs to another domain than the queue; make it with the queue's domain()");
  }

  private static IndexOutOfBoundsException outside(Region region, long offset, long length) {
    return new IndexOutOfBoundsException(
        "%d bytes at offset %d are outside the region of %d bytes"
            .formatted(length, offset, region.size()));
  }

  /** Returns whether any piece's region has been closed. */
  public boolean anyClosed() {
    if (count == 1) {
      return region(0).isClosed();
    }
    for (int i = 0; i < count; i++) {
      if (region(i).isClosed()) {
        return true;
      }
    }
    return false;
  }
}
