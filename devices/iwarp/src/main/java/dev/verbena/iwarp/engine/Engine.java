package dev.verbena.iwarp.engine;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.iwarp.engine.Terms.Opening;
import dev.verbena.soft.SoftConnection;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One end of an iWARP stream, from the end of MPA's setup. It works on a connection's queues and
 * keys under that connection's lock, and ends the connection when something fails.
 */
public final class Engine {
  /** A turn stops writing after about this much, so that it also gets to read. */
  private static final long BYTES_PER_TURN = 1 << 20;

  /** How many reads look for the peer's last words after a write has failed. */
  private static final int LAST_READS = 1024;

  private static final byte[] NO_QUOTE = {};

  private final SoftConnection connection;
  private final Terms terms;
  private final Peer peer = new Peer();
  private final Framer framer;
  private final Deframer deframer;
  private final Fetches fetches;
  private final Requester requester;
  private final Answers answers;
  private final Receipts receipts;
  private final Bursts bursts;

  /** Whether there may be more to do that no event on the wire will announce. */
  private boolean busy = true;

  private boolean answerNext;
  private boolean probeWanted;

  /** A refusal that waits for the answers to the requests before it. */
  private @Nullable Fault refusal;

  private @Nullable Fault ending;
  private byte[] quote = NO_QUOTE;

  public Engine(SoftConnection connection, Wire wire, Terms terms, Framing framing) {
    this.connection = connection;
    this.terms = terms;
    framer = new Framer(wire, peer, terms.crc(), framing);
    fetches = new Fetches(connection.sends(), framer, terms.outbound());
    requester = new Requester(connection.sends(), framer, fetches, peer, terms.outbound());
    answers = new Answers(connection, framer, terms.inbound());
    receipts = new Receipts(connection, framer, peer, answers);
    Responder responder = new Responder(connection, framer, peer, answers, receipts);
    var dispatcher = new Dispatcher(peer, requester, fetches, responder, receipts, terms.opening());
    deframer = new Deframer(wire, dispatcher, terms.crc(), framing);
    bursts = new Bursts(connection.options().sendDepth());

    peer.isReady = terms.opening() == Opening.SEND_FIRST || terms.opening() == Opening.EMPTY_WRITE;
    if (terms.opening() == Opening.EMPTY_WRITE) {
      framer.note(1, 0);
    } else if (terms.opening() == Opening.EMPTY_READ) {
      fetches.probe(Note.HELLO, Note.greeting(connection.options().receiverNotReadyRetries()));
    }
  }

  /** Takes the opening further, and no frame beyond it. Returns whether it is over. */
  public boolean open() {
    try {
      while (!isOpen() && (deframer.step() || read())) {
        busy = true;
      }
      framer.flush();
    } catch (Fault fault) {
      quote = deframer.quote();
      end(fault);
    } catch (IOException e) {
      end(lost(e));
    }
    return ending == null && isOpen();
  }

  /** Queues a request that nothing is ahead of, and sends it unless more are likely to follow. */
  public void post(SendRequest request) {
    connection.sends().add(request);
    try {
      busy |= frame();
      if (!request.has(SendRequest.BATCHED) && !bursts.holds(framer.staged())) {
        flush();
      }
    } catch (Fault | IOException | OutOfMemoryError e) {
      fail(e);
    }
  }

  /** Sends what can be sent, unless the wire was full when last tried. */
  public void transmit() {
    try {
      busy |= frame();
      flush();
    } catch (Fault | IOException | OutOfMemoryError e) {
      fail(e);
    }
  }

  /** Writes what is waiting, reads once, and answers. Returns whether anything moved. */
  public boolean progress() {
    try {
      bursts.polled();
      long written = framer.written();
      if (hasWork() || framer.isBlocked() || receipts.isDropping()) {
        send();
      }
      boolean arrived = receive();
      if (arrived) {
        requester.finish();
        busy = frame();
        // A receipt alone waits one turn: the application may have a reply for it to ride with.
        if (framer.staged() > 0 || !connection.receives().hasCompletions()) {
          flush();
        } else {
          busy = true;
        }
      }
      if (refusal != null && answers.isEmpty()) {
        throw refusal;
      }
      return arrived || framer.written() != written;
    } catch (Fault | IOException | OutOfMemoryError e) {
      fail(e);
      return true;
    }
  }

  /** Returns whether {@link #progress} has something to do, whatever the wire does. */
  public boolean hasWork() {
    return !framer.isBlocked() && (busy || bursts.isHolding() || receipts.isDue());
  }

  public boolean waitsToWrite() {
    return framer.isBlocked();
  }

  /** Returns whether a message waits for a receive, so that the wire is not being read. */
  public boolean isStalled() {
    return refusal == null && deframer.isStalled();
  }

  /** Returns a number that changes with each message of the peer's that is run. */
  public long messagesRun() {
    return receipts.ran();
  }

  /** Ends a stall: the peer is to send again later, and what is behind the message gets through. */
  public void turnAway() {
    receipts.turnAway();
    busy = true;
  }

  /** Returns whether the peer has shown a sign of life since the last call. */
  public boolean wasHeard() {
    boolean heard = peer.wasHeard;
    peer.wasHeard = false;
    return heard;
  }

  /** Asks the peer for a sign of life. Returns false if the standard gives no way to. */
  public boolean probe() {
    probeWanted = peer.isVerbena || (peer.isReady && terms.outbound() > 0);
    busy |= probeWanted;
    return probeWanted || framer.isBlocked();
  }

  /** Returns the last bytes to write, once the connection has ended. They are in no region. */
  public ByteBuffer farewell(boolean failed) {
    if (ending == null || ending.reason != null) {
      Terminate reason = ending != null ? ending.reason : failed ? Terminate.LOCAL_FAILURE : null;
      boolean quotes = reason != Terminate.CRC && reason != Terminate.LOCAL_FAILURE;
      Farewell.stage(framer, peer, receipts.ran(), reason, quotes ? quote : NO_QUOTE);
      return framer.remainder();
    }
    return ByteBuffer.allocate(0);
  }

  private boolean isOpen() {
    return peer.isReady || terms.opening() == Opening.AWAIT_MESSAGE;
  }

  private void send() throws IOException {
    if (!framer.isBlocked() || framer.flush()) {
      busy = frame();
      flush();
    }
  }

  /** Frames requests and answers in turn. Returns whether it left any that could go. */
  private boolean frame() throws IOException {
    long start = framer.written();
    while (true) {
      boolean ready = requester.isReady();
      boolean answer =
          answers.isMidMessage()
              || (!answers.isEmpty() && !requester.isMidMessage() && (answerNext || !ready));
      if (!answer && !ready) {
        return false;
      } else if (!framer.hasRoom() || framer.written() - start >= BYTES_PER_TURN) {
        return true;
      } else if (receipts.isDue() && !framer.isInRun()) {
        receipts.tell();
      }
      if (!(answer ? answers.step() : requester.step())) {
        return true;
      }
      answerNext = !answer;
    }
  }

  private void flush() throws IOException {
    bursts.written();
    if (!framer.isBlocked()) {
      if (!framer.isInRun()) {
        addNotes();
      }
      framer.flush();
    }
    requester.finish();
    requester.checkFailure();
  }

  private void addNotes() {
    if (peer.isVerbena) {
      if (probeWanted) {
        framer.note(Note.ASK, 0);
      }
      requester.askIfDue();
      receipts.tell();
      probeWanted = false;
    } else if (probeWanted && !requester.isMidMessage() && !answers.isMidMessage()) {
      if (fetches.outstanding() == 0) {
        fetches.probe(1, 0);
      }
      probeWanted = false;
    }
  }

  private boolean receive() throws IOException {
    if (refusal != null) {
      int count = deframer.skip();
      if (count == Deframer.ENDED) {
        throw refusal;
      }
      return count > 0;
    }
    try {
      boolean moved = runFrames();
      // A message that has waited for its receive is not made to wait for a read as well.
      if (moved || deframer.isStalled() || !read()) {
        return moved;
      }
      runFrames();
    } catch (Fault fault) {
      quote = deframer.quote();
      if (fault.reason == null || fault.reason.status == null || answers.isEmpty()) {
        throw fault;
      }
      refusal = fault;
    }
    return true;
  }

  private boolean runFrames() {
    boolean moved = false;
    while (deframer.step()) {
      moved = true;
    }
    return moved;
  }

  private boolean read() throws IOException {
    long count = deframer.read();
    if (count == Deframer.ENDED) {
      if (peer.isVerbena || !isOpen()) {
        throw Fault.peerLost("it went away without disconnecting");
      }
      throw deframer.isInFrame()
          ? Fault.peerLost("its stream ended in the middle of a frame")
          : Fault.disconnected();
    }
    peer.wasHeard |= count > 0;
    return count > 0;
  }

  private void fail(Throwable cause) {
    if (cause instanceof Fault fault) {
      end(fault);
    } else if (cause instanceof IOException broken) {
      end(lastWords(broken));
    } else {
      connection.terminate(
          new RdmaException(
              Reason.LIMIT_EXCEEDED,
              "Cannot allocate a connection's buffers: " + cause.getMessage(),
              "Raise -XX:MaxDirectMemorySize; a busy connection takes up to 512 KiB."));
    }
  }

  /** A peer that has closed its socket fails this end's writes, but may have said why first. */
  private Fault lastWords(IOException broken) {
    try {
      for (int left = LAST_READS; left > 0 && refusal == null; left--) {
        runFrames();
        if (deframer.isStalled()) {
          receipts.turnAway();
        } else if (deframer.read() <= 0) {
          break;
        }
      }
    } catch (Fault fault) {
      return fault;
    } catch (IOException again) {
      return lost(broken);
    }
    return refusal != null ? refusal : lost(broken);
  }

  private static Fault lost(IOException cause) {
    return Fault.peerLost("its TCP connection broke (" + cause.getMessage() + ")");
  }

  private void end(Fault fault) {
    ending = fault;
    requester.finish();
    fault.effect.accept(connection);
  }
}
