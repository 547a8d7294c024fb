package dev.verbena.dat;

import java.net.InetAddress;
import java.util.List;

/**
 * DAT's adapter and provider attributes. With several cards, a limit is the lowest of theirs.
 *
 * @param name the name in the registry
 * @param version the API version that it was opened with
 * @param threadSafety whether several threads may post to one queue at once
 * @param device the verbena device of its active interface
 * @param interfaces the addresses of its interfaces, in the order of failover
 * @param maxDtosPerEndpoint the depth of a request, receive or shared receive queue
 * @param maxEventQueueLength the length of a dispatcher
 * @param maxSegmentsPerDto the triplets of a send, a receive or a write
 * @param maxSegmentsPerRead the triplets of a read
 * @param maxRdmaReadsPerEndpoint the reads and atomics that are on the wire at once
 * @param maxMessageSize the bytes of one transfer
 * @param maxRegionSize the bytes of one local region
 * @param maxPrivateDataSize the bytes that a request, an acceptance and a rejection can all carry
 * @param remoteRegions whether {@link RemoteMemoryRegion#bind} works
 * @param sharedReceiveQueues whether there are shared receive queues
 * @param immediateData whether the extension for immediate data works; never in 1.2
 * @param atomics whether the atomic extensions work; never in 1.2
 */
public record AdapterAttributes(
    String name,
    ApiVersion version,
    ThreadSafety threadSafety,
    String device,
    List<InetAddress> interfaces,
    int maxDtosPerEndpoint,
    int maxEventQueueLength,
    int maxSegmentsPerDto,
    int maxSegmentsPerRead,
    int maxRdmaReadsPerEndpoint,
    long maxMessageSize,
    long maxRegionSize,
    int maxPrivateDataSize,
    boolean remoteRegions,
    boolean sharedReceiveQueues,
    boolean immediateData,
    boolean atomics) {}
