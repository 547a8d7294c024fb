package dev.verbena.dat.provider;

import dev.verbena.core.Capability;
import dev.verbena.core.Limit;
import dev.verbena.dat.AdapterAttributes;
import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.ProviderEntry;
import dev.verbena.dat.ThreadSafety;
import java.net.InetAddress;
import java.util.List;

/** What an adapter can do, as its cards say at one moment. */
record Attributes(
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
    boolean atomics)
    implements AdapterAttributes {
  static Attributes of(ProviderEntry entry, Rails rails, boolean extended) {
    return new Attributes(
        entry.name(),
        entry.version(),
        entry.threadSafety(),
        rails.active().device.name(),
        rails.all().stream().map(rail -> rail.address).toList(),
        (int) rails.limit(Limit.QUEUE_DEPTH),
        DispatcherImpl.MAX_LENGTH,
        (int) rails.limit(Limit.PIECES),
        (int) rails.limit(Limit.READ_PIECES),
        (int) rails.limit(Limit.READS_IN_FLIGHT),
        rails.limit(Limit.MESSAGE_SIZE),
        rails.limit(Limit.REGION_SIZE),
        (int)
            Math.min(
                Math.min(
                    rails.limit(Limit.CONNECT_PRIVATE_DATA),
                    rails.limit(Limit.ACCEPT_PRIVATE_DATA)),
                rails.limit(Limit.REJECT_PRIVATE_DATA) - Wire.REJECTION_HEADER),
        rails.support(Capability.WINDOWS),
        rails.support(Capability.SHARED_RECEIVE_QUEUES),
        extended && rails.support(Capability.IMMEDIATE_DATA),
        extended && rails.support(Capability.ATOMICS));
  }
}
