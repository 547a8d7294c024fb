package dev.verbena.transport;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Memory that operations can use, on every device of its transport, and the length of its contents.
 * The length starts as the capacity. One thread at a time may change it.
 */
public final class Buffer extends Data implements AutoCloseable {
  final Memory backing;
  final long offset;

  /** The buffer that this is a slice of, or this one. */
  final Buffer whole;

  /** Whether it may have {@link Grants}, and whether it is closed or back in its pool. */
  volatile boolean granted;

  volatile boolean returned;

  private final MemorySegment memory;
  private final long capacity;
  private final Consumer<Buffer> release;
  private long length;

  Buffer(Memory backing, long offset, long capacity, Consumer<Buffer> release) {
    this(backing, offset, capacity, release, null);
  }

  private Buffer(
      Memory backing,
      long offset,
      long capacity,
      Consumer<Buffer> release,
      @Nullable Buffer whole) {
    this.whole = whole == null ? this : whole;
    this.backing = backing;
    this.offset = offset;
    this.capacity = capacity;
    this.release = release;
    memory = backing.segment().asSlice(offset, capacity);
    length = capacity;
  }

  /** Returns all of the memory, whatever the length. */
  public MemorySegment memory() {
    return memory;
  }

  @Override
  public long capacity() {
    return capacity;
  }

  @Override
  public long length() {
    return length;
  }

  /** Sets the length, and returns this buffer. */
  public Buffer length(long bytes) {
    if (bytes < 0 || bytes > capacity) {
      throw new IndexOutOfBoundsException(
          "A buffer of " + capacity + " bytes cannot have the length " + bytes);
    }
    length = bytes;
    return this;
  }

  /** Returns a copy of the contents. */
  public byte[] bytes() {
    return memory.asSlice(0, length).toArray(JAVA_BYTE);
  }

  /** Returns the contents, read as UTF-8. */
  public String text() {
    return new String(bytes(), UTF_8);
  }

  /** Makes some bytes the contents, and returns this buffer. */
  public Buffer set(byte[] bytes) {
    length(bytes.length);
    MemorySegment.copy(bytes, 0, memory, JAVA_BYTE, 0, bytes.length);
    return this;
  }

  /** Makes a text's UTF-8 the contents, and returns this buffer. */
  public Buffer set(String text) {
    return set(text.getBytes(UTF_8));
  }

  /** Makes a location the contents, for {@link RemoteBuffer#from} at the other end. */
  public Buffer set(RemoteBuffer location) {
    location.writeTo(memory, 0);
    return length(RemoteBuffer.BYTES);
  }

  /** Returns a view of a part, with a length of its own. Closing the view does nothing. */
  public Buffer slice(long start, long size) {
    Objects.checkFromIndexSize(start, size, capacity);
    return new Buffer(backing, offset + start, size, _ -> {}, whole);
  }

  /**
   * Gives a pool's buffer back, frees an allocated one, or unregisters a registered one. Its
   * {@linkplain Peer#locate locations} stop working.
   */
  @Override
  public void close() {
    if (whole == this) {
      endGrants();
      release.accept(this);
    }
  }

  void endGrants() {
    returned = true;
    if (granted) {
      granted = false;
      backing.contexts.grants.endAll(this);
    }
  }

  @Override
  public String toString() {
    return "Buffer with " + length + " of " + capacity + " bytes";
  }

  @Override
  int pieces() {
    return 1;
  }

  @Override
  Buffer piece(int index) {
    return this;
  }

  @Override
  void filled(long bytes) {
    length = bytes;
  }
}
