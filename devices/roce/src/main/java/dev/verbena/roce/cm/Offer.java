package dev.verbena.roce.cm;

/**
 * What one end says of itself, in a request or a reply.
 *
 * @param firstIn the sequence number that it expects first
 * @param readsIn how many reads and atomics it takes at once
 * @param readsOut how many it would like to send at once
 */
@SuppressWarnings("ArrayRecordComponent") // Offers are never compared.
public record Offer(int queuePair, int firstIn, int readsIn, int readsOut, byte[] privateData) {}
