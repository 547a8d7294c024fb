package dev.verbena.sdp.protocol;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a stream: checks each message that arrives and keeps its data. It is for one thread at
 * a time, which calls {@link Sender#flush} after anything that may let a message leave.
 */
public final class Protocol {
  private final Layout layout;
  private final ReceiveBuffers buffers;
  private final Credits credits;
  private final Inbox inbox;
  private final Sender sender;

  private boolean discarding;
  private boolean peerClosed;
  private boolean peerAborted;
  private boolean peerMayExit;
  private boolean makingRoom;

  // What is left of the peer's SrcAvail.
  private int offered;
  private int offerKey;
  private long offerAddress;

  /** Starts an end whose receives were {@linkplain #postReceives posted} before it connected. */
  public Protocol(ByteBuffer memory, Layout layout, Verbs verbs, Hello peer) {
    this(memory, layout, verbs, peer, 0);
  }

  Protocol(ByteBuffer memory, Layout layout, Verbs verbs, Hello peer, long firstNumber) {
    this.layout = layout;
    credits = new Credits(peer.buffers(), firstNumber, verbs);
    buffers = new ReceiveBuffers(memory, layout, verbs, credits);
    inbox = new Inbox(layout, buffers, credits);
    sender = new Sender(memory, layout, verbs, credits, peer);
  }

  /** Posts the receives that {@link Layout#hello} promises. */
  public static void postReceives(Layout layout, Verbs verbs) {
    for (int buffer = 0; buffer < Layout.FIRST_BUFFERS; buffer++) {
      verbs.receive(buffer, 0, layout.buffer(buffer), layout.bufferSize());
    }
  }

  /** Returns the sending half. */
  public Sender sender() {
    return sender;
  }

  /** Takes the completion of a signalled send. */
  public void completed(long number) {
    sender.completed(number);
  }

  /**
   * Takes a block, or null if there is no memory for it. It answers {@link Verbs#allocate} or
   * {@link Sender#ringWanted}.
   */
  public void allocated(int block, @Nullable ByteBuffer memory) {
    if (block < Layout.FIRST_RING_BLOCK) {
      buffers.allocated(block, memory);
    } else {
      sender.outbox.allocated(block, memory);
      // Many of the peer's credit updates are on a long path at once, and each needs a receive.
      if (sender.outbox.isForLongPath()) {
        buffers.widen();
      }
    }
  }

  /**
   * Starts to free the blocks of each direction that has been idle since the last call. Returns
   * whether any is left, so that another call is needed.
   */
  public boolean shrinkIfIdle() {
    sender.outbox.shrinkIfIdle();
    if (buffers.shrinkIfIdle(inbox.bytes() == 0 && !sender.outbox.isForLongPath())) {
      sender.askForCreditsBack();
    }
    return buffers.isGrown() || sender.outbox.isGrown();
  }

  /** Takes the completion of a receive. After a violation, only reading is of any use. */
  public void received(int buffer, int length) throws Violation {
    ByteBuffer memory = buffers.memory(buffer);
    int at = layout.buffer(buffer);
    Violation.unless(length >= Header.BYTES, "a message is shorter than a header");
    Violation.unless(memory.getInt(at + Header.LENGTH) == length, "a message misstates its length");
    credits.take(memory, at);
    sender.heardFromPeer();
    int id = memory.get(at + Header.ID) & 0xff;
    if (id == Header.DATA && length > Header.BYTES) {
      keep(buffer, at + Header.BYTES, length - Header.BYTES);
    } else if (id == Header.SRC_AVAIL) {
      takeOffer(buffer, memory, at, length);
    } else {
      takeControl(id, memory, at, length);
      buffers.repost(buffer);
    }
    if (makingRoom) {
      makeRoom();
    }
  }

  /** Returns how many bytes {@link #read} can move. */
  public int available() {
    return inbox.bytes();
  }

  /** Moves data out, and returns how much. */
  public int read(ByteBuffer target) {
    return inbox.read(target);
  }

  /** Ends the stream after what was written, for a program that has closed it. */
  public void close() {
    sender.shutDown();
    sender.leave(false);
  }

  /** Has all that was written delivered, and then the end of this process end the stream. */
  public void prepareExit() {
    // With credits to give, a request for room cannot cross the peer's and leave both with none.
    makeRoom();
    sender.leave(true);
  }

  /** Returns whether the end of the connection is the end of the peer's stream. */
  public boolean peerMayExit() {
    return peerMayExit;
  }

  /** Drops what has arrived and what will. */
  public void discardInput() {
    discarding = true;
    inbox.clear();
  }

  /** Returns how many bytes wait in the peer's memory. They follow those that are available. */
  public int offered() {
    return offered;
  }

  /** Returns the remote address of the next offered byte. */
  public long offerAddress() {
    return offerAddress;
  }

  /** Returns the remote key of the offered bytes. */
  public int offerKey() {
    return offerKey;
  }

  /** Notes that an RDMA read has fetched some of the offered bytes. */
  public void fetched(int bytes) {
    offered -= bytes;
    offerAddress += bytes;
    sender.oweBytesRead(bytes);
  }

  /** Asks the peer to send the offered bytes instead, if there are any. */
  public void decline() {
    if (offered > 0) {
      offered = 0;
      sender.oweSendSm();
    }
  }

  /** Returns whether the peer has ended its stream. */
  public boolean peerClosed() {
    return peerClosed;
  }

  /** Returns whether the peer has reset the connection. */
  public boolean peerAborted() {
    return peerAborted;
  }

  /** Returns whether each end has the whole of the other's stream, so either may disconnect. */
  public boolean isFinished() {
    return peerClosed && sender.isEndAcknowledged();
  }

  private void makeRoom() {
    boolean moved = true;
    while (moved && credits.window.posted() < 2 * Credits.FOR_DATA) {
      moved = inbox.moveToOverflow();
    }
  }

  private void keep(int buffer, int start, int length) throws Violation {
    checkStreamMayGoOn();
    Violation.unless(credits.window.posted() > 0, "it spent its last credit on data");
    if (discarding) {
      buffers.repost(buffer);
    } else {
      inbox.add(buffer, start, length);
    }
  }

  private void takeOffer(int buffer, ByteBuffer memory, int at, int length) throws Violation {
    int carried = length - Header.SRC_AVAIL_BYTES;
    Violation.unless(carried > 0, "a SrcAvail carries no data");
    int total = memory.getInt(at + Header.SOURCE_LENGTH);
    Violation.unless(total > carried, "a SrcAvail offers no more than it carries");
    int key = memory.getInt(at + Header.SOURCE_KEY);
    long address = memory.getLong(at + Header.SOURCE_ADDRESS);
    keep(buffer, at + Header.SRC_AVAIL_BYTES, carried);
    offered = total - carried;
    offerKey = key;
    offerAddress = address + carried;
  }

  private void takeControl(int id, ByteBuffer memory, int at, int length) throws Violation {
    switch (id) {
      case Header.DATA -> {
        int flags = memory.get(at + Header.FLAGS);
        makingRoom |= (flags & Header.MAKE_ROOM) != 0;
        peerMayExit |= (flags & Header.EXITING) != 0;
        if ((flags & Header.RETURN_CREDITS) != 0) {
          sender.returnCredits();
        }
      }
      case Header.DIS_CONN -> {
        checkStreamMayGoOn();
        peerClosed = true;
        sender.peerClosed();
      }
      case Header.ABORT_CONN -> peerAborted = true;
      case Header.SEND_SM -> sender.peerDeclined();
      case Header.RDMA_RD_COMPL -> {
        Violation.unless(length >= Header.RDMA_RD_COMPL_BYTES, "an RdmaRdCompl has no length");
        sender.peerRead(memory.getInt(at + Header.SOURCE_LENGTH));
      }
      default -> throw new Violation("it sent the unsupported message 0x%02x".formatted(id));
    }
  }

  private void checkStreamMayGoOn() throws Violation {
    Violation.unless(!peerClosed, "it went on after its DisConn");
    Violation.unless(offered == 0 && !sender.owesAnswer(), "it overtook its own SrcAvail");
  }
}
