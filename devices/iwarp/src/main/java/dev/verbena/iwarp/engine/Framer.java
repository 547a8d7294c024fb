package dev.verbena.iwarp.engine;

import dev.verbena.core.spi.Pieces;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.soft.Transfers;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Turns messages into frames and writes them. Small ones are staged, and leave together. A large
 * one leaves from its region, a run of frames at a time, in one write with whatever is staged.
 *
 * <p>No region is referred to between calls: if the stream takes part of a frame, the rest is
 * staged. So a region can close, or the connection end, and the stream is still whole.
 */
final class Framer {
  /** How far {@link #advance} got. */
  enum Outcome {
    DONE,
    MORE,
    MEMORY_GONE
  }

  /** No frame is staged beyond this, so that staging stays within 256 KiB. */
  private static final int FULL = 190 << 10;

  private static final int LONGEST_GAP = Header.UNTAGGED_BYTES + 3 + Header.CRC_BYTES;

  /** The message that {@link #advance} sends. */
  final Header message = new Header();

  private final Header single = new Header();
  private final StagingBuffer out = new StagingBuffer();
  private final ByteStream stream;
  private final PeerState peer;
  private final boolean crc;
  private final int maxPayload;
  private final int directFrom;
  private int foreignPayload;
  private @Nullable BufferList list;
  private long length;
  private long position;
  private long runLeft;
  private long written;
  private boolean blocked;
  private boolean torn;

  Framer(ByteStream stream, PeerState peer, boolean crc, Framing framing) {
    this.stream = stream;
    this.peer = peer;
    this.crc = crc;
    maxPayload = framing.maxPayload();
    foreignPayload = maxPayload;
    // A CRC must be of bytes that cannot change before they leave.
    directFrom = crc ? Integer.MAX_VALUE : framing.directFrom();
  }

  /** Keeps every frame to the size of a TCP segment, unless the peer is verbena. */
  void fitSegment(int bytes) {
    foreignPayload = Math.min(maxPayload, (bytes & ~3) - Header.UNTAGGED_BYTES - Header.CRC_BYTES);
  }

  /** Returns how many bytes the stream has taken. */
  long written() {
    return written;
  }

  int staged() {
    return out.size();
  }

  /** Returns whether the stream took less than it was offered last time. */
  boolean isBlocked() {
    return blocked;
  }

  boolean hasRoom() {
    return out.size() < FULL;
  }

  /** Returns whether frames have been promised, so that nothing else may come next. */
  boolean isInRun() {
    return runLeft > 0;
  }

  boolean isLarge(long bytes) {
    // A run of frames that were cut to a segment is too short to be worth a write of its own.
    return bytes >= directFrom && payloadLimit() == maxPayload;
  }

  /** Stages an empty write. */
  void control(int key, long value) {
    single.setTagged(Rdmap.WRITE, key, value);
    open(single, 0, 0, true);
    seal(single, 0);
  }

  /** Starts an untagged message of one frame. Returns where its body goes in {@link #memory}. */
  long begin(int opcode, int sequence, int bytes) {
    single.setUntagged(opcode, 0, sequence);
    return open(single, 0, bytes, true);
  }

  MemorySegment memory() {
    return out.memory;
  }

  void end(int bytes) {
    seal(single, bytes);
  }

  /** Starts {@link #message}, which has been set. */
  void start(long bytes) {
    length = bytes;
    position = 0;
  }

  /** Frames more of the message, whose data is that of {@code source}. */
  Outcome advance(SendRequest source) throws IOException {
    if (runLeft > 0 || (isLarge(length - position) && !source.has(SendRequest.INLINE))) {
      return blocked ? Outcome.MORE : writeRun(source);
    }
    do {
      if (!stageFrame(source, 0)) {
        return Outcome.MEMORY_GONE;
      }
    } while (position < length && hasRoom());
    return position == length ? Outcome.DONE : Outcome.MORE;
  }

  /** Writes what is staged, and returns whether all of it has left. */
  boolean flush() throws IOException {
    int size = out.size();
    int count = size == 0 ? 0 : stream.write(out.view(out.head, size));
    // Room that opens in a full socket shows that the peer's host is taking bytes.
    peer.wasHeard |= blocked && count > 0;
    out.consume(count);
    written += count;
    blocked = count < size;
    return !blocked;
  }

  /** Takes back the end of the last frame that was staged. */
  void dropTrailer() {
    out.tail -= Header.CRC_BYTES;
  }

  /** Returns what is staged, to be written after the end. */
  ByteBuffer remainder() {
    return out.view(out.head, torn ? 0 : out.size());
  }

  private Outcome writeRun(SendRequest source) throws IOException {
    Pieces pieces = source.pieces();
    if (runLeft == 0) {
      if (!isAlive(pieces)) {
        return Outcome.MEMORY_GONE;
      }
      runLeft = Math.min(length - position, (long) Framing.RUN_FRAMES * maxPayload);
      if (peer.isVerbena && runLeft > maxPayload) {
        control(ControlMessage.RUN, runLeft);
      }
    }
    long count = listRun(pieces).transfer(pieces, false);
    if (count == BufferList.GONE) {
      return Outcome.MEMORY_GONE;
    }
    written += count;
    int ofStaged = (int) Math.min(count, out.size());
    out.consume(ofStaged);
    for (long left = count - ofStaged; left > 0; ) {
      int payload = nextPayload(position);
      int size = message.frameSize(payload);
      if (left >= size) {
        position += payload;
      } else if (stageFrame(source, Math.clamp(left - message.size(), 0, payload))) {
        out.consume((int) left);
      } else {
        torn = true;
        return Outcome.MEMORY_GONE;
      }
      runLeft -= payload;
      left -= size;
    }
    blocked = runLeft > 0 || out.size() > 0;
    return position == length ? Outcome.DONE : Outcome.MORE;
  }

  /** Lists the rest of the run. Its headers and trailers lie just beyond what is staged. */
  private BufferList listRun(Pieces pieces) {
    if (list == null) {
      list = new BufferList(stream);
    }
    list.clear();
    out.reserve((Framing.RUN_FRAMES + 1) * LONGEST_GAP);
    int from = out.head;
    int to = out.tail;
    for (long at = position; at < position + runLeft; ) {
      int payload = nextPayload(at);
      message.write(out.memory, to, at, payload, at + payload == length);
      to += message.size();
      list.add(out, from, to - from);
      list.add(pieces, at, payload);
      at += payload;
      from = to;
      out.memory.set(StagingBuffer.LONG, to, 0);
      to += Header.trailer(payload);
    }
    list.add(out, from, to - from);
    return list;
  }

  /** Stages the next frame, but for the first {@code skip} bytes of its payload. */
  private boolean stageFrame(SendRequest source, int skip) {
    int payload = nextPayload(position);
    long body = open(message, position, payload, position + payload == length);
    if (payload > skip
        && !Transfers.gather(source, position + skip, out.memory, body + skip, payload - skip)) {
      return false;
    }
    seal(message, payload);
    position += payload;
    return true;
  }

  private int nextPayload(long at) {
    return (int) Math.min(payloadLimit(), length - at);
  }

  /** A peer greets before any data goes to it, so this never changes within a message. */
  private int payloadLimit() {
    return peer.isVerbena ? maxPayload : foreignPayload;
  }

  private long open(Header header, long at, int payload, boolean last) {
    out.reserve(header.size() + payload + Long.BYTES);
    header.write(out.memory, out.tail, at, payload, last);
    return (long) out.tail + header.size();
  }

  private void seal(Header header, int payload) {
    int size = header.frameSize(payload);
    out.memory.set(StagingBuffer.LONG, (long) out.tail + header.size() + payload, 0);
    if (crc) {
      int covered = size - Header.CRC_BYTES;
      out.memory.set(StagingBuffer.INT, (long) out.tail + covered, out.crc(out.tail, covered));
    }
    out.tail += size;
  }

  private static boolean isAlive(Pieces pieces) {
    for (int i = 0; i < pieces.count(); i++) {
      if (!pieces.region(i).memory().scope().isAlive()) {
        return false;
      }
    }
    return Transfers.isOpen(pieces);
  }
}
