package dev.verbena.rds.engine;

import java.nio.ByteBuffer;

/**
 * Parses what one link receives into whole frames for its session. It trusts nothing, and throws an
 * {@link dev.verbena.core.RdmaException} at what is not RDS.
 */
public final class Assembler {
  private final Session session;
  private final Header header = new Header();
  private final Header repeated = new Header();
  private ByteBuffer partial = ByteBuffer.allocate(0);
  private int missing;

  public Assembler(Session session) {
    this.session = session;
  }

  /** Takes an RDMA fragment. Returns false, having taken nothing, if it must be offered again. */
  public boolean fragment(ByteBuffer frame, int at, int size) {
    if (size < Header.BYTES) {
      throw Header.violation("a fragment of " + size + " bytes has no room for a header");
    }
    int payloadAt = at + Header.BYTES;
    int carried = size - Header.BYTES;
    if (missing == 0) {
      header.read(frame, at);
      checkCarries(carried, header.length);
      if (!session.admits(header)) {
        return false;
      } else if (header.length <= Header.FRAGMENT) {
        session.receive(header, frame, payloadAt);
        return true;
      }
      begin();
    } else {
      repeated.read(frame, at);
      if (repeated.isBare()) {
        session.receive(repeated, frame, payloadAt);
        return true;
      } else if (!repeated.isSameMessage(header)) {
        throw Header.violation("a fragment of one message came in the middle of another");
      }
      checkCarries(carried, missing);
    }
    collect(frame, payloadAt, Math.min(missing, Header.FRAGMENT));
    return true;
  }

  /**
   * Takes what it can of a TCP stream, leaving at most part of a header. Returns false if it
   * stopped at a message that must be offered again.
   */
  public boolean stream(ByteBuffer bytes) {
    while (bytes.remaining() >= (missing > 0 ? 1 : Header.BYTES)) {
      int at = bytes.position();
      if (missing > 0) {
        int length = Math.min(missing, bytes.remaining());
        bytes.position(at + length);
        collect(bytes, at, length);
        continue;
      }
      header.read(bytes, at);
      if (!session.admits(header)) {
        return false;
      } else if (header.length <= bytes.remaining() - Header.BYTES) {
        bytes.position(at + Header.BYTES + header.length);
        session.receive(header, bytes, at + Header.BYTES);
      } else {
        bytes.position(at + Header.BYTES);
        begin();
      }
    }
    return true;
  }

  private static void checkCarries(int carried, int wanted) {
    if (carried < Math.min(wanted, Header.FRAGMENT)) {
      throw Header.violation("a fragment is shorter than its header says");
    }
  }

  private void begin() {
    missing = header.length;
    if (partial.capacity() < missing) {
      partial = ByteBuffer.allocate(Math.max(1, Integer.highestOneBit(missing - 1) << 1));
    }
  }

  private void collect(ByteBuffer from, int at, int length) {
    partial.put(header.length - missing, from, at, length);
    missing -= length;
    if (missing == 0) {
      session.receive(header, partial, 0);
    }
  }
}
