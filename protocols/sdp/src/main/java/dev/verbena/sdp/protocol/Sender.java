package dev.verbena.sdp.protocol;

import dev.verbena.runtime.CreditWindow;
import java.nio.ByteBuffer;

/** The sending half: decides which message leaves next, as credits and the send queue allow. */
public final class Sender {
  private static final int SIGNAL_EVERY = 16;

  /** In combined mode a SrcAvail carries the start of its data. This much fills a cell. */
  private static final int OFFER_PAYLOAD = Layout.LINE - Header.SRC_AVAIL_BYTES;

  private final ByteBuffer memory;
  private final Layout layout;
  private final Verbs verbs;
  private final Credits credits;
  private final CreditWindow window;
  private final int depth;
  final Outbox outbox;

  private long completed;
  private long lastSignalled;
  private long lastOfStream;
  private boolean muted;
  private boolean closing;
  private boolean closed;
  private boolean leaving;
  private boolean askedForRoom;
  private boolean owesExiting;
  private boolean aborted;

  // What the peer is owed.
  private boolean owesUpdate;
  private boolean owesSendSm;
  private int owedBytesRead;
  private boolean owesCreditRequest;

  /** The peer wants the credits up to this number spent, on empty messages if need be. */
  private long lastToReturn;

  // What is left of this end's SrcAvail, and what the peer has not declined of it.
  private int offered;
  private int taken;

  Sender(ByteBuffer memory, Layout layout, Verbs verbs, Credits credits, Hello peer) {
    this.memory = memory;
    this.layout = layout;
    this.verbs = verbs;
    this.credits = credits;
    window = credits.window;
    outbox = new Outbox(memory, layout, verbs, peer.bufferSize());
    depth = layout.sendDepth();
    completed = window.sent();
    lastSignalled = completed;
    lastOfStream = completed;
  }

  /** Returns whether {@link #write} will take at least a byte. */
  public boolean hasRoom() {
    return offered == 0 && outbox.hasRoom();
  }

  /**
   * Returns the size of a block to {@linkplain Protocol#allocated allocate} as {@link #spareBlock}
   * before so much is written, or 0. Writing works without it.
   */
  public int ringWanted(int bytes) {
    return outbox.ringWanted(bytes);
  }

  /** Returns the number for the block that {@link #ringWanted} asks for. */
  public int spareBlock() {
    return outbox.spareBlock();
  }

  /** Copies some data in, to leave at the next {@link #flush}. Returns how much. */
  public int write(ByteBuffer source) {
    return offered == 0 ? outbox.write(source) : 0;
  }

  /** Returns whether something waits for a credit or for a place in the send queue. */
  public boolean isHeldBack() {
    return outbox.waiting() > 0 || closing != closed || owesExiting;
  }

  /** Returns whether {@link #offer} may be called. */
  public boolean canOffer() {
    return offered == 0 && !closing && outbox.waiting() == 0 && canSend(Credits.FOR_DATA);
  }

  /** Invites the peer to read the rest of a buffer, which is registered at this address. */
  public void offer(ByteBuffer source, long address, int key) {
    int at = layout.offerCell();
    memory.putInt(at + Header.SOURCE_LENGTH, source.remaining());
    memory.putInt(at + Header.SOURCE_KEY, key);
    memory.putLong(at + Header.SOURCE_ADDRESS, address);
    memory.put(at + Header.SRC_AVAIL_BYTES, source, source.position(), OFFER_PAYLOAD);
    taken = OFFER_PAYLOAD;
    offered = source.remaining() - OFFER_PAYLOAD;
    lastOfStream = credits.stamp(memory, at, Header.SRC_AVAIL, Layout.LINE);
    post(lastOfStream, 0, at, Layout.LINE, false, false);
  }

  /** Returns whether the peer may still read what was offered. */
  public boolean isOffering() {
    return offered > 0;
  }

  /** Returns how much of the last offer the peer has taken. The rest is to be written. */
  public int taken() {
    return taken;
  }

  /** Ends the stream, after what was written. */
  public void shutDown() {
    closing = true;
  }

  /** Returns whether all that was written, and the end if there is one, has left this process. */
  public boolean isDelivered() {
    return aborted || (!isHeldBack() && Math.max(completed, window.acknowledged()) >= lastOfStream);
  }

  /** Makes sure that a completion will come to settle {@link #isDelivered}. */
  public void confirm() {
    if (lastSignalled < lastOfStream && !isDelivered() && canSend(Credits.FOR_CONTROL)) {
      control(Header.DATA, Header.BYTES, true);
    }
  }

  /** Sends a first message, for a peer that may not speak until it has had one. */
  public void breakSilence() {
    control(Header.DATA, Header.BYTES, false);
  }

  /** Sends nothing until a message has arrived. */
  public void keepSilent() {
    muted = true;
  }

  /** Sends AbortConn if it can, and nothing afterwards. Returns whether it could. */
  public boolean abort() {
    boolean possible = canSend(Credits.FOR_UPDATE);
    if (possible) {
      control(Header.ABORT_CONN, Header.BYTES, true);
    }
    muted = true;
    aborted = true;
    return possible;
  }

  /** Posts whatever may leave. */
  public void flush() {
    if (owedBytesRead > 0 || owesSendSm) {
      answerOffer();
    }
    boolean batched = false;
    while (outbox.waiting() > 0 && canSend(Credits.FOR_DATA)) {
      SendRing ring = outbox.next();
      int at = ring.nextOffset();
      int length = ring.nextLength();
      lastOfStream = credits.stamp(ring.memory, at, Header.DATA, length);
      boolean signalled = ring.posted(lastOfStream) || leaving;
      batched = outbox.waiting() > 0;
      post(lastOfStream, ring.block, at, length, signalled, batched);
    }
    if (batched) {
      verbs.submit();
    }
    if (closing != closed
        && outbox.waiting() == 0
        && offered == 0
        && canSend(Credits.FOR_CONTROL)) {
      closed = true;
      lastOfStream = control(Header.DIS_CONN, Header.BYTES, true);
    }
    if (leaving) {
      sendLeavingFlags();
    }
    if (owesCreditRequest || window.sent() < lastToReturn || outbox.isDraining()) {
      sendToFreeMemory();
    }
    if ((owesUpdate || credits.isUpdateDue(offered > 0))
        && credits.canUpdate()
        && canSend(Credits.FOR_UPDATE)) {
      credits.roundTrip.sent(control(Header.DATA, Header.BYTES, false));
    }
  }

  void askForCreditsBack() {
    owesCreditRequest = true;
  }

  void returnCredits() {
    lastToReturn = window.sent() + window.available();
  }

  /** Says that the program will not wait for the peer's program to read. */
  void leave(boolean exiting) {
    leaving = true;
    owesExiting |= exiting && !closing;
  }

  boolean isEndAcknowledged() {
    return closed && window.acknowledged() >= lastOfStream;
  }

  void heardFromPeer() {
    muted = aborted;
    outbox.acknowledged(window.acknowledged());
  }

  void completed(long number) {
    completed = number;
    outbox.roundTrip.answered(number);
    outbox.completed(number);
  }

  /** Two DisConns that cross acknowledge neither, so each end says that it has the other's. */
  void peerClosed() {
    owesUpdate = closed && !isEndAcknowledged();
  }

  void oweBytesRead(int bytes) {
    owedBytesRead += bytes;
  }

  void oweSendSm() {
    owesSendSm = true;
  }

  boolean owesAnswer() {
    return owedBytesRead > 0 || owesSendSm;
  }

  void peerRead(int bytes) throws Violation {
    Violation.unless(bytes > 0 && bytes <= offered, "it claims to have read what was not offered");
    offered -= bytes;
    taken += bytes;
  }

  void peerDeclined() throws Violation {
    Violation.unless(offered > 0, "it declined what was not offered");
    offered = 0;
  }

  private void sendLeavingFlags() {
    if (owesExiting && outbox.waiting() == 0 && canSend(Credits.FOR_CONTROL)) {
      owesExiting = false;
      lastOfStream = flag(Header.EXITING);
    }
    // The peer answers this with credits, so it may take the last.
    if (!askedForRoom && isHeldBack() && canSend(Credits.FOR_UPDATE)) {
      askedForRoom = true;
      flag(Header.MAKE_ROOM);
    }
  }

  private void sendToFreeMemory() {
    if (owesCreditRequest && canSend(Credits.FOR_DATA)) {
      owesCreditRequest = false;
      flag(Header.RETURN_CREDITS);
    }
    while (window.sent() < lastToReturn && canSend(Credits.FOR_DATA)) {
      control(Header.DATA, Header.BYTES, false);
    }
    outbox.completed(completed);
    if (outbox.needsCompletionAfter(lastSignalled) && canSend(Credits.FOR_DATA)) {
      control(Header.DATA, Header.BYTES, true);
    }
  }

  private long flag(int flag) {
    int at = nextCell();
    long number = credits.stamp(memory, at, Header.DATA, Header.BYTES);
    memory.put(at + Header.FLAGS, (byte) flag);
    post(number, 0, at, Header.BYTES, true, false);
    return number;
  }

  private void answerOffer() {
    if (owedBytesRead > 0 && canSend(Credits.FOR_CONTROL)) {
      memory.putInt(nextCell() + Header.SOURCE_LENGTH, owedBytesRead);
      owedBytesRead = 0;
      control(Header.RDMA_RD_COMPL, Header.RDMA_RD_COMPL_BYTES, false);
    }
    if (owesSendSm && canSend(Credits.FOR_CONTROL)) {
      owesSendSm = false;
      control(Header.SEND_SM, Header.BYTES, false);
    }
  }

  private boolean canSend(int needed) {
    return window.available() >= needed && window.sent() - completed < depth && !muted;
  }

  private int nextCell() {
    return layout.cell(window.sent() + 1);
  }

  private long control(int id, int length, boolean signalled) {
    int at = nextCell();
    long number = credits.stamp(memory, at, id, length);
    post(number, 0, at, length, signalled, false);
    return number;
  }

  private void post(long number, int block, int at, int length, boolean wanted, boolean batched) {
    boolean signalled = wanted || number - lastSignalled >= SIGNAL_EVERY;
    if (signalled) {
      lastSignalled = number;
      outbox.roundTrip.sent(number);
    }
    owesUpdate = false;
    verbs.send(number, block, at, length, signalled, batched);
  }
}
