package dev.verbena.dat;

/**
 * A segment of a local region.
 *
 * @param region the region
 * @param offset where the segment starts in it
 * @param length the segment's bytes
 */
public record LocalTriplet(LocalMemoryRegion region, long offset, long length) {}
