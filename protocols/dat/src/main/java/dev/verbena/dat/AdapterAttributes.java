package dev.verbena.dat;

import java.net.InetAddress;
import java.util.List;

/** DAT's adapter and provider attributes. With several cards, a limit is the lowest of theirs. */
public interface AdapterAttributes {
  /** Returns the name in the registry. */
  String name();

  /** Returns the API version that it was opened with. */
  ApiVersion version();

  /** Returns whether several threads may post to one queue at once. */
  ThreadSafety threadSafety();

  /** Returns the verbena device of its active interface. */
  String device();

  /** Returns the addresses of its interfaces, in the order of failover. */
  List<InetAddress> interfaces();

  /** Returns the depth of a request, receive or shared receive queue. */
  int maxDtosPerEndpoint();

  /** Returns the length of a dispatcher. */
  int maxEventQueueLength();

  /** Returns the triplets of a send, a receive or a write. */
  int maxSegmentsPerDto();

  /** Returns the triplets of a read. */
  int maxSegmentsPerRead();

  /** Returns the reads and atomics that are on the wire at once. */
  int maxRdmaReadsPerEndpoint();

  /** Returns the bytes of one transfer. */
  long maxMessageSize();

  /** Returns the bytes of one local region. */
  long maxRegionSize();

  /** Returns the bytes that a request, an acceptance and a rejection can all carry. */
  int maxPrivateDataSize();

  /** Returns whether {@link RemoteMemoryRegion#bind} works. */
  boolean remoteRegions();

  /** Returns whether there are shared receive queues. */
  boolean sharedReceiveQueues();

  /** Returns whether the extension for immediate data works; never in 1.2. */
  boolean immediateData();

  /** Returns whether the atomic extensions work; never in 1.2. */
  boolean atomics();
}
