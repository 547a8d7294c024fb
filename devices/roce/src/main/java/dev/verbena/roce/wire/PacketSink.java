package dev.verbena.roce.wire;

/** Where packets for one peer are built. */
public interface PacketSink {
  /** Starts a packet, whose extended headers and data the caller fills in. */
  Packet begin(int opcode, int queuePair, int sequence, int payloadLength);

  /** Sends the packet that was begun, now or soon. One that is never committed is forgotten. */
  void commit();
}
