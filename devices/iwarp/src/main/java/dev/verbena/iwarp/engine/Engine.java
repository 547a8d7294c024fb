package dev.verbena.iwarp.engine;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.iwarp.engine.StreamParameters.Opening;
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

  /** How many reads look for the peer's final frames after a write has failed. */
  private static final int LAST_READS = 1024;

  private static final byte[] NO_QUOTE = {};

  private final SoftConnection connection;
  private final StreamParameters parameters;
  private final PeerState peer = new PeerState();
  private final Framer framer;
  private final Deframer deframer;
  private final OutboundReadQueue outboundReads;
  private final Requester requester;
  private final InboundReadQueue inboundReads;
  private final Acknowledger acknowledger;
  private final WriteCoalescer coalescer;

  /** Whether there may be more to do that no event on the stream will announce. */
  private boolean busy = true;

  private boolean answerNext;

  /** A refusal that waits for the answers to the requests before it. */
  private @Nullable Fault refusal;

  private @Nullable Fault ending;
  private byte[] quote = NO_QUOTE;

  public Engine(
      SoftConnection connection, ByteStream stream, StreamParameters parameters, Framing framing) {
    this.connection = connection;
    this.parameters = parameters;
    framer = new Framer(stream, peer, parameters.crc(), framing);
    outboundReads = new OutboundReadQueue(connection.sends(), framer, parameters.outbound());
    requester =
        new Requester(connection.sends(), framer, outboundReads, peer, parameters.outbound());
    inboundReads = new InboundReadQueue(connection, framer, parameters.inbound());
    acknowledger = new Acknowledger(connection, framer, peer, inboundReads);
    Responder responder = new Responder(connection, framer, peer, inboundReads, acknowledger);
    var dispatcher =
        new Dispatcher(
            peer, requester, outboundReads, responder, acknowledger, parameters.opening());
    deframer = new Deframer(stream, dispatcher, parameters.crc(), framing);
    coalescer = new WriteCoalescer(connection.options().sendDepth());

    peer.isReady =
        parameters.opening() == Opening.SEND_FIRST || parameters.opening() == Opening.EMPTY_WRITE;
    if (parameters.opening() == Opening.EMPTY_WRITE) {
      framer.control(1, 0);
    } else if (parameters.opening() == Opening.EMPTY_READ) {
      outboundReads.probe(
          ControlMessage.HELLO,
          ControlMessage.greeting(connection.options().receiverNotReadyRetries()));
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

  /** Returns whether the peer has greeted as verbena does. */
  public boolean hasVerbenaPeer() {
    return peer.isVerbena;
  }

  /**
   * Keeps frames to RFC 5044's MULPDU for this segment size, unless the peer is verbena. Call it
   * before any request is posted.
   */
  public void fitSegment(int bytes) {
    framer.fitSegment(bytes);
  }

  /** Queues a request that nothing is ahead of, and sends it unless more are likely to follow. */
  public void post(SendRequest request) {
    connection.sends().add(request);
    try {
      busy |= frame();
      if (!request.has(SendRequest.BATCHED) && !coalescer.holds(framer.staged())) {
        flush();
      }
    } catch (Fault | IOException | OutOfMemoryError e) {
      fail(e);
    }
  }

  /** Sends what can be sent, unless the stream was full when last tried. */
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
      coalescer.polled();
      long written = framer.written();
      if (hasWork() || framer.isBlocked() || acknowledger.isDropping()) {
        send();
      }
      boolean arrived = receive();
      if (arrived) {
        requester.finish();
        busy = frame();
        // An acknowledgement alone waits one turn: the application may have a reply for it to ride
        // with.
        if (framer.staged() > 0 || !connection.receives().hasCompletions()) {
          flush();
        } else {
          busy = true;
        }
      }
      if (refusal != null && inboundReads.isEmpty()) {
        throw refusal;
      }
      return arrived || framer.written() != written;
    } catch (Fault | IOException | OutOfMemoryError e) {
      fail(e);
      return true;
    }
  }

  /** Returns whether {@link #progress} has something to do, whatever the stream does. */
  public boolean hasWork() {
    return !framer.isBlocked() && (busy || coalescer.isHolding() || acknowledger.isDue());
  }

  public boolean waitsToWrite() {
    return framer.isBlocked();
  }

  /** Returns whether a message waits for a receive, so that the stream is not being read. */
  public boolean isStalled() {
    return refusal == null && deframer.isStalled();
  }

  /** Returns a number that changes with each message of the peer's that is run. */
  public long messagesRun() {
    return acknowledger.ran();
  }

  /** Ends a stall: the peer is to send again later, and what is behind the message gets through. */
  public void refuseUntilReady() {
    acknowledger.refuseUntilReady();
    busy = true;
  }

  /** Returns whether the peer has shown a sign of life since the last call. */
  public boolean wasHeard() {
    boolean heard = peer.wasHeard;
    peer.wasHeard = false;
    return heard;
  }

  /** Returns how many bytes the stream has taken. */
  public long bytesWritten() {
    return framer.written();
  }

  /** Returns the last bytes to write, once the connection has ended. They are in no region. */
  public ByteBuffer finalBytes(boolean failed) {
    if (ending == null || ending.reason != null) {
      Terminate reason = ending != null ? ending.reason : failed ? Terminate.LOCAL_FAILURE : null;
      boolean quotes = reason != Terminate.CRC && reason != Terminate.LOCAL_FAILURE;
      FinalFrames.stage(framer, peer, acknowledger.ran(), reason, quotes ? quote : NO_QUOTE);
      return framer.remainder();
    }
    return ByteBuffer.allocate(0);
  }

  private boolean isOpen() {
    return peer.isReady || parameters.opening() == Opening.AWAIT_MESSAGE;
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
          inboundReads.isMidMessage()
              || (!inboundReads.isEmpty() && !requester.isMidMessage() && (answerNext || !ready));
      if (!answer && !ready) {
        return false;
      } else if (!framer.hasRoom() || framer.written() - start >= BYTES_PER_TURN) {
        return true;
      } else if (acknowledger.isDue() && !framer.isInRun()) {
        acknowledger.stageDue();
      }
      if (!(answer ? inboundReads.step() : requester.step())) {
        return true;
      }
      answerNext = !answer;
    }
  }

  private void flush() throws IOException {
    coalescer.written();
    if (!framer.isBlocked()) {
      if (!framer.isInRun()) {
        addControlMessages();
      }
      framer.flush();
    }
    requester.finish();
    requester.checkFailure();
  }

  private void addControlMessages() {
    if (peer.isVerbena) {
      requester.askIfDue();
      acknowledger.stageDue();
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
      if (fault.reason == null || fault.reason.status == null || inboundReads.isEmpty()) {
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
      end(readFinalFrames(broken));
    } else {
      connection.terminate(
          new RdmaException(
              Reason.LIMIT_EXCEEDED,
              "Cannot allocate a connection's buffers: " + cause.getMessage(),
              "Raise -XX:MaxDirectMemorySize; a busy connection takes up to 512 KiB."));
    }
  }

  /** A peer that has closed its socket fails this end's writes, but may have said why first. */
  private Fault readFinalFrames(IOException broken) {
    try {
      for (int left = LAST_READS; left > 0 && refusal == null; left--) {
        runFrames();
        if (deframer.isStalled()) {
          acknowledger.refuseUntilReady();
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
