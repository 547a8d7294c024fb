package dev.verbena.iwarp.engine;

import dev.verbena.runtime.Backoff;
import dev.verbena.soft.Transfers;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the stream and finds the frames in it. A small frame, or any with a CRC, is staged whole
 * before it is looked at. A large one's payload is read straight into its region, once its header
 * has passed. After a {@link ControlMessage#RUN} one read takes many frames, since their places are
 * known.
 */
final class Deframer {
  /** What {@link #read} returns at the end of the stream. */
  static final int ENDED = -1;

  /** How much to stage after a large frame: the next headers, and little payload to copy. */
  private static final int LEAST_READ = 256;

  private static final int MOST_READ = 128 << 10;

  /** In mid-run, a read soon after a short one finds little, and holds up the kernel's delivery. */
  private static final long SHORT_READ_GAP_NS = 4_000;

  private static final int LONGEST_GAP = Header.UNTAGGED_BYTES + 3 + Header.CRC_BYTES;

  private final StagingBuffer in = new StagingBuffer();
  private final Header header = new Header();
  private final Header previous = new Header();
  private final Placement placement = new Placement();
  private final ByteStream stream;
  private final Dispatcher dispatcher;
  private final boolean crc;
  private final int directFrom;
  private @Nullable BufferList list;
  private int readSize = StagingBuffer.FIRST_CAPACITY / 2;
  private boolean stalled;

  // The frame that is being read in place, whose header has left the staging.
  private boolean placing;
  private int payloadLeft;

  /** Payload that is in its place, and that no header has accounted for yet. */
  private long placed;

  /** What is left of a run, from the start of the current frame. */
  private long runLeft;

  private boolean runBegun;
  private boolean readShort;
  private long readShortAtNs;

  /** How many frames the next read offers room for. It follows how much the stream has had. */
  private int reach = 1;

  Deframer(ByteStream stream, Dispatcher dispatcher, boolean crc, Framing framing) {
    this.stream = stream;
    this.dispatcher = dispatcher;
    this.crc = crc;
    directFrom = crc ? Integer.MAX_VALUE : framing.directFrom();
  }

  /** Returns whether the next message waits for a receive, and holds up all behind it. */
  boolean isStalled() {
    return stalled;
  }

  boolean isInFrame() {
    return placing || in.size() > 0;
  }

  /** Reads once, after {@link #step} has returned false. Returns the bytes read, or ENDED. */
  long read() throws IOException {
    if (placing && payloadLeft > 0) {
      return readInPlace();
    }
    int offered = readSize;
    in.reserve(offered);
    int count = stream.read(in.view(in.tail, offered));
    in.tail += Math.max(0, count);
    if (count == offered) {
      readSize = Math.min(MOST_READ, 4 * offered);
    }
    return count;
  }

  /** Reads and forgets, for a connection that only has answers left to give. */
  int skip() throws IOException {
    in.consume(in.size());
    in.reserve(MOST_READ);
    return stream.read(in.view(0, MOST_READ));
  }

  /** Deals with the next frame as far as it has come. Returns whether to call again. */
  boolean step() {
    if (placing) {
      return finishPlacing();
    } else if (!header.read(in.memory, in.head, in.size())) {
      return false;
    } else if (header.payload < 0) {
      throw Fault.refusing(Terminate.MALFORMED);
    } else if (runLeft > 0) {
      checkRun();
    }
    int size = header.frameSize(header.payload);
    if (placed > 0 || in.size() < size) {
      return (placed > 0 || (header.payload >= directFrom && header.carriesData())) && place();
    }
    int covered = size - Header.CRC_BYTES;
    if (crc
        && in.crc(in.head, covered) != in.memory.get(StagingBuffer.INT, (long) in.head + covered)) {
      throw Fault.refusing(Terminate.CRC);
    }
    header.check();
    stalled = !deliver((long) in.head + header.size());
    if (!stalled) {
      in.consume(size);
    }
    return !stalled;
  }

  /** Returns the refused frame's length and headers, as a Terminate quotes them. */
  byte[] quote() {
    byte[] bytes = new byte[header.size() + Rdmap.READ_BYTES];
    if (header.payload < 0) {
      return new byte[0];
    }
    header.write(MemorySegment.ofArray(bytes), 0, 0, header.payload, header.isLast());
    if (header.isTagged()
        || header.opcode() != Rdmap.READ_REQUEST
        || header.payload != Rdmap.READ_BYTES
        || in.size() < bytes.length) {
      return Arrays.copyOf(bytes, header.size());
    }
    return in.memory.asSlice(in.head, bytes.length).toArray(ValueLayout.JAVA_BYTE);
  }

  private boolean deliver(long body) {
    if (dispatcher.isControl(header)) {
      if (header.key == ControlMessage.RUN) {
        runLeft = Math.max(0, header.offset);
        runBegun = false;
      } else {
        dispatcher.takeControl(header.key, header.offset);
      }
      return true;
    } else if (dispatcher.drops(header)) {
      passRun();
      return true;
    } else if (!header.carriesData()) {
      return dispatcher.run(header, in.memory, body);
    } else if (!dispatcher.admit(header, runLeft, placement)) {
      return false;
    }
    copy(body, header.payload);
    finish();
    return true;
  }

  /** Starts on a frame whose payload is not staged, or not all of it. */
  private boolean place() {
    header.check();
    stalled = !dispatcher.drops(header) && !dispatcher.admit(header, runLeft, placement);
    if (stalled || dispatcher.drops(header)) {
      return false;
    }
    int staged = placed > 0 ? 0 : Math.min(header.payload, in.size() - header.size());
    copy((long) in.head + header.size(), staged);
    in.consume(header.size() + staged);
    payloadLeft = header.payload - staged;
    placing = true;
    readSize = LEAST_READ;
    return true;
  }

  private boolean finishPlacing() {
    int arrived = (int) Math.min(placed, payloadLeft);
    placed -= arrived;
    payloadLeft -= arrived;
    int trailer = Header.trailer(header.payload);
    if (payloadLeft > 0 || in.size() < trailer) {
      return false;
    }
    in.consume(trailer);
    placing = false;
    finish();
    return true;
  }

  private void copy(long body, int length) {
    if (length > 0
        && !Transfers.scatter(in.memory, body, placement.pieces, placement.position, length)) {
      throw dispatcher.memoryGone(header);
    }
  }

  private void finish() {
    passRun();
    dispatcher.placed(header);
  }

  private void passRun() {
    if (runLeft > 0) {
      runLeft -= header.payload;
      runBegun = true;
      previous.copy(header);
    }
  }

  private void checkRun() {
    if (dispatcher.isControl(header) && header.key == ControlMessage.END) {
      // It comes with no trailer, which a read would have put where payload was due.
      dispatcher.takeControl(ControlMessage.END, header.offset);
    }
    boolean asPromised =
        runBegun
            ? header.follows(previous) && header.payload == Math.min(previous.payload, runLeft)
            : header.carriesData() && header.payload > 0 && header.payload <= runLeft;
    if (!asPromised || (header.isLast() && header.payload < runLeft)) {
      throw Fault.refusing(Terminate.MALFORMED);
    }
  }

  private long readInPlace() throws IOException {
    // The key may have ended since the last read.
    dispatcher.admit(header, runLeft, placement);
    if (list == null) {
      list = new BufferList(stream);
    }
    list.clear();
    in.reserve(Framing.RUN_FRAMES * LONGEST_GAP + LEAST_READ);
    long room = placement.pieces.total() - placement.position;
    long extent = runLeft <= room ? Math.max(runLeft, header.payload) : header.payload;
    long ahead = Math.min(extent, (long) Math.max(1, reach) * header.payload) - header.payload;
    int gap = Header.trailer(header.payload) + header.size();

    long position = placement.position + header.payload - payloadLeft;
    int at = in.tail;
    long offered = 0;
    for (long left = ahead, part = payloadLeft; part > 0; left -= part) {
      list.add(placement.pieces, position, (int) part);
      position += part;
      int staged = left > 0 ? gap : reach > 0 ? LEAST_READ : 0;
      if (staged > 0) {
        list.add(in, at, staged);
      }
      at += staged;
      offered += part + staged;
      part = Math.min(left, header.payload);
    }

    if (readShort) {
      Backoff.spinUntil(readShortAtNs + SHORT_READ_GAP_NS);
    }
    long count = list.transfer(placement.pieces, true);
    readShort = count < Math.min(offered, MOST_READ) && runLeft > MOST_READ;
    readShortAtNs = readShort ? System.nanoTime() : 0;
    if (count == BufferList.GONE) {
      throw dispatcher.memoryGone(header);
    }
    account(count, ahead, gap);
    // An empty stream is watched with a plain read, which costs far less than a list.
    int frames = count == offered ? 4 * Math.max(1, reach) : reach;
    reach = count == 0 ? 0 : Math.clamp(frames, 1, Framing.RUN_FRAMES);
    return count;
  }

  /** Divides the bytes of a scattering read between the region and the staging. */
  private void account(long count, long ahead, int gap) {
    long rest = count;
    for (long left = ahead, part = payloadLeft; rest > 0; left -= part) {
      long payload = Math.min(rest, part);
      long staged = left > 0 ? Math.min(rest - payload, gap) : rest - payload;
      placed += payload;
      in.tail += (int) staged;
      rest -= payload + staged;
      part = Math.min(left, header.payload);
    }
  }
}
