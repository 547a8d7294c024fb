package dev.verbena.iwarp.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.verbena.iwarp.engine.StreamParameters.Opening;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** MPA's request or reply (RFC 5044, 7.1), with the enhanced setup of RFC 6581. */
public final class MpaFrame {
  /** The length of the part that gives the length of the rest. */
  public static final int HEADER = 20;

  public static final int LARGEST = HEADER + 512;

  /** The most reads and atomics that this end lets a peer have unanswered. */
  private static final int MOST_READS = 128;

  private static final ByteBuffer REQUEST_KEY = key("MPA ID Req Frame");
  private static final ByteBuffer REPLY_KEY = key("MPA ID Rep Frame");
  private static final int KEY = 16;

  private static final int MARKERS = 0x80;
  private static final int CRC = 0x40;
  private static final int REJECTED = 0x20;
  private static final int ENHANCED = 0x10;

  // The enhanced word: two flags and the IRD, then two flags and the ORD.
  private static final int PEER_TO_PEER = 0x8000_0000;
  private static final int READY_BY_WRITE = 0x8000;
  private static final int READY_BY_READ = 0x4000;
  private static final int DEPTH = 0x3fff;

  private final boolean isReply;
  private final int flags;
  private final int revision;
  private final int enhanced;
  private final byte[] privateData;

  private MpaFrame(boolean isReply, int flags, int revision, int enhanced, byte[] privateData) {
    this.isReply = isReply;
    this.flags = flags;
    this.revision = revision;
    this.enhanced = enhanced;
    this.privateData = privateData;
  }

  public static MpaFrame request(boolean crc, int reads, byte[] privateData) {
    int depth = Math.min(reads, MOST_READS);
    int enhanced = PEER_TO_PEER | READY_BY_WRITE | READY_BY_READ | depth << 16 | depth;
    return new MpaFrame(false, ENHANCED | (crc ? CRC : 0), 2, enhanced, privateData);
  }

  /** Returns this request for a peer that lacks the enhanced setup (RFC 6581, section 10). */
  public MpaFrame asRevision1() {
    return new MpaFrame(false, flags & ~ENHANCED, 1, enhanced, privateData);
  }

  /** Returns a reply that rejects a request of any revision. */
  public static MpaFrame refusal(byte[] reason) {
    return new MpaFrame(true, REJECTED, 1, 0, reason);
  }

  /** Returns a frame's length, as far as its first {@code bytes.position()} bytes tell. */
  public static int length(ByteBuffer bytes, boolean isReply) throws ProtocolException {
    int known = Math.min(KEY, bytes.position());
    if (!bytes.slice(0, known).equals((isReply ? REPLY_KEY : REQUEST_KEY).slice(0, known))) {
      throw new ProtocolException("it does not speak iWARP's MPA");
    }
    int length = HEADER + (bytes.position() < HEADER ? 0 : bytes.getChar(HEADER - 2));
    if (length > LARGEST) {
      throw new ProtocolException("its private data is longer than the 512 bytes that MPA allows");
    }
    return length;
  }

  /** Reads a frame that has all of its {@link #length}. */
  public static MpaFrame parse(ByteBuffer bytes, boolean isReply) throws ProtocolException {
    ByteBuffer rest = bytes.slice(HEADER, length(bytes, isReply) - HEADER);
    int revision = Byte.toUnsignedInt(bytes.get(KEY + 1));
    if (revision != 1 && revision != 2) {
      throw new ProtocolException("it speaks MPA revision " + revision + ", not 1 or 2");
    }
    int flags = bytes.get(KEY) & (MARKERS | CRC | REJECTED | (revision == 2 ? ENHANCED : 0));
    int enhanced = DEPTH << 16 | DEPTH;
    if ((flags & ENHANCED) != 0 && rest.remaining() >= Integer.BYTES) {
      enhanced = rest.getInt();
    } else if ((flags & (ENHANCED | REJECTED)) == ENHANCED) {
      throw new ProtocolException("its enhanced setup lacks the IRD and ORD");
    }
    byte[] privateData = new byte[rest.remaining()];
    rest.get(privateData);
    return new MpaFrame(isReply, flags, revision, enhanced, privateData);
  }

  public ByteBuffer toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(LARGEST);
    bytes.put((isReply ? REPLY_KEY : REQUEST_KEY).duplicate());
    bytes.put((byte) flags).put((byte) revision).position(HEADER);
    if (has(ENHANCED)) {
      bytes.putInt(enhanced);
    }
    bytes.put(privateData);
    return bytes.putChar(HEADER - 2, (char) (bytes.position() - HEADER)).flip();
  }

  public byte[] privateData() {
    return privateData.clone();
  }

  public int revision() {
    return revision;
  }

  public boolean isRejection() {
    return has(REJECTED);
  }

  public boolean wantsMarkers() {
    return has(MARKERS);
  }

  /** Returns the reply that rejects this request. */
  public MpaFrame rejection(byte[] reason) {
    return new MpaFrame(true, REJECTED | (flags & ENHANCED), revision, 0, reason);
  }

  /** Returns the reply that accepts this request. */
  public MpaFrame acceptance(boolean crc, int reads, byte[] data) {
    int depth = Math.min(reads, MOST_READS);
    int word = depth << 16 | Math.min(depth, inbound());
    if (offers(PEER_TO_PEER)) {
      boolean onlyWrite = offers(READY_BY_WRITE) && !offers(READY_BY_READ);
      word |= PEER_TO_PEER | (onlyWrite ? READY_BY_WRITE : READY_BY_READ);
    }
    return new MpaFrame(true, (flags & (ENHANCED | CRC)) | (crc ? CRC : 0), revision, word, data);
  }

  /** Returns the terms for the end that sends this acceptance. */
  public StreamParameters acceptorParameters() {
    // With no enhanced setup, nothing has told the peer how many reads it may make.
    return new StreamParameters(
        has(CRC),
        has(ENHANCED) ? inbound() : MOST_READS,
        outbound(),
        offers(PEER_TO_PEER) ? Opening.AWAIT_READY : Opening.AWAIT_MESSAGE);
  }

  /** Returns the terms for the end that sent this request, given the peer's acceptance. */
  public StreamParameters connectorParameters(MpaFrame reply) throws ProtocolException {
    if (reply.wantsMarkers()) {
      throw new ProtocolException("it asks for MPA markers, which this device does not send");
    }
    int outbound = Math.min(outbound(), reply.inbound());
    // Revision 1 cannot agree on a first frame. An empty read lets the peer send first, and lets
    // two verbena ends know each other even if a passing failure led to this revision.
    Opening opening = revision == 1 ? Opening.EMPTY_READ : Opening.SEND_FIRST;
    if (reply.offers(PEER_TO_PEER)) {
      if (reply.offers(READY_BY_WRITE)) {
        opening = Opening.EMPTY_WRITE;
      } else if (reply.offers(READY_BY_READ)) {
        opening = Opening.EMPTY_READ;
      } else {
        throw new ProtocolException("it takes neither a read nor a write as the first message");
      }
    }
    int inbound = Math.clamp(reply.outbound(), inbound(), MOST_READS);
    return new StreamParameters(has(CRC) || reply.has(CRC), inbound, outbound, opening);
  }

  private int inbound() {
    return (enhanced >> 16) & DEPTH;
  }

  private int outbound() {
    return enhanced & DEPTH;
  }

  private boolean has(int flag) {
    return (flags & flag) != 0;
  }

  private boolean offers(int option) {
    return (enhanced & option) != 0;
  }

  private static ByteBuffer key(String text) {
    return ByteBuffer.wrap(text.getBytes(US_ASCII)).asReadOnlyBuffer();
  }
}
