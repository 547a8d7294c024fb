package dev.verbena.core;

import com.google.errorprone.annotations.CheckReturnValue;
import java.lang.foreign.MemorySegment;

/**
 * Builds and posts one request: name its data, add flags, and end with the operation.
 *
 * <pre>{@code
 * connection.work(id).data(buffer, 0, length).read(source, offset);
 * }</pre>
 *
 * <p>An operation returns true once the request is posted. It returns false, having posted nothing,
 * if the send queue is full: poll the completion queue and build the request again. A mistake that
 * shows at the call, such as a range outside the local region, throws and posts nothing.
 *
 * <p>Requests reach the peer in the order of posting. Leave their memory alone until they complete.
 * This is a flyweight that its connection reuses: do not keep it.
 */
public interface Work {
  /** Adds a piece of local memory. Call it again to gather or scatter, or never for no data. */
  Work data(Region region, long offset, long length);

  /** Adds a whole region. */
  default Work data(Region region) {
    return data(region, 0, region.size());
  }

  /**
   * Takes the data of a send or a write from any memory, on the heap too. It is copied during the
   * post, so it can be reused at once. See {@link ConnectionOptions#maxInline}.
   */
  Work inline(MemorySegment memory, long offset, long length);

  /**
   * Asks for no completion unless the request fails or is flushed. A later completion of this send
   * queue shows that it has finished. Polling frees its place even if none follows.
   */
  Work unsignalled();

  /** Holds the request until earlier reads and atomics have finished, so it sees their results. */
  Work fenced();

  /**
   * Makes the message wake a peer that {@linkplain CompletionQueue#armSolicited waits for such}.
   */
  Work solicited();

  /**
   * Lets the device hold the request back and start it with those that follow. The batch leaves
   * with the next request that is not batched or is refused, or at {@link Connection#submit}.
   */
  Work batched();

  /** Sends the data into the peer's next receive. */
  @CheckReturnValue
  boolean send();

  /**
   * Sends a burst of messages of one length, for the checks, the lock and the doorbell of one.
   * Message {@code i}, from 0, has this request's id plus {@code i}, and its data lies {@code i *
   * stride} bytes after the data named, which must be one piece, inline or none.
   *
   * <p>Each message is a request of its own: it takes a place in the send queue and one of the
   * peer's receives. All but the last one posted are {@link #unsignalled} and {@link #batched}, and
   * not {@link #solicited}. So one completion, with the last id, reports a burst that succeeds.
   *
   * @return how many were posted, from the first on; fewer than {@code count} if the queue is full
   */
  @CheckReturnValue
  int sendBurst(int count, long stride);

  /** Sends, and puts 32 bits into the peer's completion. */
  @CheckReturnValue
  boolean sendWithImmediate(int immediate);

  /** Sends, and ends the peer's {@link Window} that has this key. */
  @CheckReturnValue
  boolean sendWithInvalidate(int key);

  /** Writes the data into the peer's memory. The peer is not told. */
  @CheckReturnValue
  default boolean write(RemoteRegion target, long offset) {
    return write(target.address() + offset, target.key());
  }

  /** Writes to a remote address. */
  @CheckReturnValue
  boolean write(long address, int key);

  /** Writes, then completes the peer's next receive with 32 bits and the length written. */
  @CheckReturnValue
  default boolean writeWithImmediate(RemoteRegion target, long offset, int immediate) {
    return writeWithImmediate(target.address() + offset, target.key(), immediate);
  }

  /** Writes to a remote address, with immediate data. */
  @CheckReturnValue
  boolean writeWithImmediate(long address, int key, int immediate);

  /** Fills the data from the peer's memory. The peer is not told. */
  @CheckReturnValue
  default boolean read(RemoteRegion source, long offset) {
    return read(source.address() + offset, source.key());
  }

  /** Reads from a remote address. */
  @CheckReturnValue
  boolean read(long address, int key);

  /**
   * Replaces an aligned 64-bit word of the peer's if it equals {@code expected}. The data, one
   * piece of 8 bytes, gets the value found. Both words are in their host's byte order.
   */
  @CheckReturnValue
  default boolean compareAndSwap(RemoteRegion target, long offset, long expected, long update) {
    return compareAndSwap(target.address() + offset, target.key(), expected, update);
  }

  /** Compares and swaps at a remote address. */
  @CheckReturnValue
  boolean compareAndSwap(long address, int key, long expected, long update);

  /** Adds to an aligned 64-bit word of the peer's. The data, 8 bytes, gets the value found. */
  @CheckReturnValue
  default boolean fetchAndAdd(RemoteRegion target, long offset, long addend) {
    return fetchAndAdd(target.address() + offset, target.key(), addend);
  }

  /** Fetches and adds at a remote address. */
  @CheckReturnValue
  boolean fetchAndAdd(long address, int key, long addend);
}
