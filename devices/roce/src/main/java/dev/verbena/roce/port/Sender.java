package dev.verbena.roce.port;

import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.PacketSink;
import dev.verbena.roce.wire.UdpAddress;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One queue pair's way into its port's writer, for one thread at a time. It holds the writer from
 * the first {@link #begin} until {@link #flush}, so flush in a {@code finally} block.
 */
public final class Sender implements PacketSink {
  final UdpAddress peer = new UdpAddress();
  int hopLimit;
  int trafficClass;
  boolean statesIpId;

  private final PacketWriter writer;
  private final double loss;
  private boolean holding;

  Sender(PacketWriter writer, double loss) {
    this.writer = writer;
    this.loss = loss;
  }

  /** Sets where the next packets go. */
  public Sender to(UdpAddress address) {
    peer.set(address.high(), address.low(), address.port());
    return this;
  }

  /** Sets fields of the next packets' IP header. 0 leaves the system's default. */
  public Sender ipFields(int hopLimit, int trafficClass) {
    this.hopLimit = hopLimit;
    this.trafficClass = trafficClass;
    return this;
  }

  /** Sets whether packets {@linkplain Packet#stateIpId state their IPv4 id}. */
  public Sender statesIpId(boolean states) {
    statesIpId = states;
    return this;
  }

  @Override
  public Packet begin(int opcode, int queuePair, int sequence, int payloadLength) {
    if (!holding) {
      writer.lock();
      holding = true;
    }
    return writer.begin(this, opcode, queuePair, sequence, payloadLength);
  }

  @Override
  public void commit() {
    if (loss == 0 || ThreadLocalRandom.current().nextDouble() >= loss) {
      writer.commit(this);
    }
  }

  /** Sends what was committed. Returns 0, or the error number with which some did not leave. */
  public int flush() {
    if (!holding) {
      return 0;
    }
    holding = false;
    return writer.flushAndUnlock();
  }
}
