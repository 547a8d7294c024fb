package dev.verbena.dat.v20;

import com.google.errorprone.annotations.CheckReturnValue;
import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.DatEvent;
import dev.verbena.dat.DtoType;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EventNumber;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.LocalTriplet;
import dev.verbena.dat.RemoteTriplet;
import dev.verbena.dat.provider.EndpointImpl;
import dev.verbena.dat.provider.EventSlot;
import java.util.List;

/**
 * The {@code dat_ib_post_*} calls, for endpoints of a 2.0 adapter whose attributes offer them. They
 * post as {@link Endpoint}'s methods do, and complete as {@link EventNumber#EXTENSION_COMPLETION}.
 */
public final class Extensions {
  private Extensions() {}

  /** Writes, and then completes the peer's next receive with 32 bits and the length written. */
  @CheckReturnValue
  public static boolean postRdmaWriteImmediate(
      Endpoint endpoint,
      LocalMemoryRegion region,
      long offset,
      long length,
      long cookie,
      RemoteTriplet target,
      int immediate,
      CompletionFlags flags) {
    return EndpointImpl.extended(endpoint)
        .post(
            DtoType.RDMA_WRITE_IMMEDIATE,
            region,
            offset,
            length,
            cookie,
            target,
            immediate,
            0,
            flags);
  }

  /** Writes several segments, or none, with immediate data. */
  @CheckReturnValue
  public static boolean postRdmaWriteImmediate(
      Endpoint endpoint,
      List<LocalTriplet> segments,
      long cookie,
      RemoteTriplet target,
      int immediate,
      CompletionFlags flags) {
    return EndpointImpl.extended(endpoint)
        .post(DtoType.RDMA_WRITE_IMMEDIATE, segments, cookie, target, immediate, flags);
  }

  /**
   * Replaces an aligned 64-bit word of the peer's if it equals {@code expected}. The value found
   * goes to the 8 bytes at {@code offset} in {@code result}.
   */
  @CheckReturnValue
  public static boolean postCompareAndSwap(
      Endpoint endpoint,
      long expected,
      long update,
      LocalMemoryRegion result,
      long offset,
      long cookie,
      RemoteTriplet target,
      CompletionFlags flags) {
    return EndpointImpl.extended(endpoint)
        .post(
            DtoType.COMPARE_AND_SWAP,
            result,
            offset,
            Long.BYTES,
            cookie,
            target,
            update,
            expected,
            flags);
  }

  /** Adds to an aligned 64-bit word of the peer's. The value found goes to {@code result}. */
  @CheckReturnValue
  public static boolean postFetchAndAdd(
      Endpoint endpoint,
      long addend,
      LocalMemoryRegion result,
      long offset,
      long cookie,
      RemoteTriplet target,
      CompletionFlags flags) {
    return EndpointImpl.extended(endpoint)
        .post(DtoType.FETCH_AND_ADD, result, offset, Long.BYTES, cookie, target, addend, 0, flags);
  }

  /** Returns the 32 bits of an event whose type is {@link DtoType#RECEIVE_IMMEDIATE}. */
  public static int immediateData(DatEvent event) {
    return ((EventSlot) event).immediate();
  }
}
