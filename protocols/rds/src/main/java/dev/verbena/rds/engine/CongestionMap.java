package dev.verbena.rds.engine;

import java.nio.ByteBuffer;

/** A bit for each port of a node, set while the port wants nothing more. */
final class CongestionMap {
  static final int BYTES = 8192;

  private final ByteBuffer bits = ByteBuffer.allocate(BYTES);

  boolean isSet(int port) {
    return (bits.get(port >>> 3) & 1 << (port & 7)) != 0;
  }

  void set(int port, boolean congested) {
    if (isSet(port) != congested) {
      bits.put(port >>> 3, (byte) (bits.get(port >>> 3) ^ 1 << (port & 7)));
    }
  }

  void read(ByteBuffer from, int at) {
    bits.put(0, from, at, BYTES);
  }

  void clear() {
    read(ByteBuffer.allocate(BYTES), 0);
  }

  /** Puts the map at the start of a ring. */
  void writeTo(ByteRing ring) {
    ring.overwrite(0, bits, 0, BYTES);
  }
}
