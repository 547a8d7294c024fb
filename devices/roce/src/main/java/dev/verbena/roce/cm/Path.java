package dev.verbena.roce.cm;

/**
 * What a request says of its path. A card that accepts the request sends by these values.
 *
 * @param ackTimeoutNs how long the accepting end waits before it sends a packet again
 */
public record Path(int trafficClass, int serviceLevel, long ackTimeoutNs) {}
