package dev.verbena.ibverbs.cm;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.binding.Structs.RdmaConnParam;

/**
 * What the two ends tell each other when they connect. The counts are always as this end sees them:
 * the manager swaps the peer's.
 *
 * @param readsOut the reads and atomics that this end may have on the wire
 * @param readsIn those that it serves at once
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record CmParameters(byte[] privateData, int readsOut, int readsIn) {
  /** The most that the three bits hold. */
  public static final int TRANSPORT_RETRIES = 7;

  /** For a lookup of a datagram endpoint, and its answer. */
  public static final CmParameters NONE = new CmParameters(new byte[0], 0, 0);

  static CmParameters read(long struct) {
    long data = Memory.getLong(struct + RdmaConnParam.PRIVATE_DATA);
    int length = Memory.getUnsignedByte(struct + RdmaConnParam.PRIVATE_DATA_LEN);
    return new CmParameters(
        data == 0 ? new byte[0] : Memory.getBytes(data, length),
        Memory.getUnsignedByte(struct + RdmaConnParam.INITIATOR_DEPTH),
        Memory.getUnsignedByte(struct + RdmaConnParam.RESPONDER_RESOURCES));
  }

  /** Returns this offer, lowered to what the peer's request allows. */
  CmParameters within(CmParameters peer) {
    return new CmParameters(
        privateData, Math.min(readsOut, peer.readsOut), Math.min(readsIn, peer.readsIn));
  }

  public long write(Scratch scratch, int queuePairNumber, boolean sharesReceives) {
    long struct = scratch.allocate(RdmaConnParam.SIZE);
    Memory.putLong(struct + RdmaConnParam.PRIVATE_DATA, scratch.copyOf(privateData));
    Memory.putByte(struct + RdmaConnParam.PRIVATE_DATA_LEN, privateData.length);
    Memory.putByte(struct + RdmaConnParam.INITIATOR_DEPTH, readsOut);
    Memory.putByte(struct + RdmaConnParam.RESPONDER_RESOURCES, readsIn);
    Memory.putByte(struct + RdmaConnParam.RETRY_COUNT, TRANSPORT_RETRIES);
    // This count is for the peer's sends. The count for ours goes straight into the queue pair.
    Memory.putByte(struct + RdmaConnParam.RNR_RETRY_COUNT, ConnectionOptions.RETRY_FOREVER);
    Memory.putByte(struct + RdmaConnParam.SRQ, sharesReceives ? 1 : 0);
    Memory.putInt(struct + RdmaConnParam.QP_NUM, queuePairNumber);
    return struct;
  }
}
