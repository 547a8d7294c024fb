package dev.verbena.rds.engine;

import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.rds.engine.Outgoing.Stage;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * All that this node knows of one peer. It outlives connections, and makes one stream of them.
 *
 * <p>A link starts with a greeting: a bare header with the sender's generation. Linux ignores it
 * and sends none, so the first frame tells both what the peer is and whether it has restarted. No
 * message leaves before that frame has come.
 */
public final class Session {
  private static final System.Logger LOG = System.getLogger("dev.verbena.rds");

  /** Room beyond the send buffer for answers to pings. */
  private static final int RESERVE = 64 << 10;

  private final Ports ports;
  private final InetAddress peer;
  private final int generation;
  private final long sendBuffer;
  private final Outbox outbox;
  private final Probes probes;
  private final Senders senders;
  private final CongestionMap congestion = new CongestionMap();
  private final Counts counts = new Counts();
  private @Nullable Transmitter transmitter;
  private boolean backlogged;
  private boolean heldBack;
  private boolean greeted;
  private boolean heardMessage;
  private int peerGeneration;
  private long lastReceived;

  /**
   * Starts with nothing sent or received.
   *
   * @param generation not 0, and different in each run
   * @param firstSequence above all of earlier runs, or Linux could take new messages for old ones
   */
  public Session(
      Ports ports, InetAddress peer, long sendBuffer, int generation, long firstSequence) {
    this.ports = ports;
    this.peer = peer;
    this.sendBuffer = sendBuffer;
    this.generation = generation;
    outbox = new Outbox(ports, peer, firstSequence);
    probes = new Probes(outbox);
    senders = new Senders(peer);
  }

  /** What must outlast a peer's absence, so that a message that it sends again arrives once. */
  public record History(int generation, long lastReceived, long connections) {}

  public History history() {
    return new History(peerGeneration, lastReceived, counts.connections);
  }

  /** Takes up an earlier session, before the first link. */
  public void restore(History history) {
    peerGeneration = history.generation;
    lastReceived = history.lastReceived;
    counts.connections = history.connections;
  }

  public Counts counts() {
    return counts;
  }

  /** Returns how many messages and operations of sockets are queued or unacknowledged. */
  public int unfinished() {
    return outbox.owned();
  }

  public boolean isGreeted() {
    return greeted;
  }

  /** Returns whether there is more to send than the link would take. */
  public boolean isBacklogged() {
    return backlogged;
  }

  public boolean isCongested(int port) {
    return congestion.isSet(port);
  }

  /**
   * Accepts a message, or returns false and tells the port when to try again.
   *
   * @param confirmWrites whether the device completes a write before the peer has checked it
   */
  public boolean send(
      Port from, int to, ByteBuffer data, @Nullable Transfer transfer, boolean confirmWrites) {
    long size = outbox.size();
    if (congestion.isSet(to)
        || (outbox.owned() > 0 && size + data.remaining() + Port.OVERHEAD > sendBuffer)) {
      heldBack |= congestion.isSet(to);
      ports.awaitRoom(from);
      return false;
    }
    Outgoing entry = outbox.add(from, from.number(), to, data);
    data.position(data.limit());
    if (transfer != null) {
      attach(entry, transfer, confirmWrites);
    }
    transmit();
    return true;
  }

  /** Takes back what a port has queued for one of the peer's, and returns how many. */
  public int cancel(Port from, int to) {
    return outbox.cancel(from, to, transmitter != null && transmitter.isMidMessage());
  }

  /** Returns how many of a port's operations have not finished. */
  public int operations(Port from) {
    return outbox.operations(from);
  }

  /** Takes back a port's operations that have not started, as their memory is about to go. */
  public void cancelOperations(Port from) {
    outbox.cancelOperations(from);
  }

  /** Returns whether a send has met a congested port since the last call. */
  public boolean takeHeldBack() {
    boolean was = heldBack;
    heldBack = false;
    return was;
  }

  public void linkUp(Link link) {
    transmitter = new Transmitter(this, link, outbox, ports.encodedMap(), sendBuffer);
    transmit();
  }

  /** The cause is how the request that ended the link failed, if one did; else a flush. */
  public void linkLost(Status cause) {
    transmitter = null;
    backlogged = false;
    greeted = false;
    heardMessage = false;
    outbox.linkLost(cause);
    probes.linkLost();
  }

  /** Lets senders go on when the peer is no longer there to say that its ports have room. */
  public void forgetCongestion() {
    congestion.clear();
    ports.offerRoom();
  }

  /** Ends the oldest RDMA operation that the link started. */
  public void completed(Status status) {
    outbox.completed(status);
  }

  public void mapChanged() {
    if (transmitter != null) {
      transmitter.sendMap();
      transmit();
    }
  }

  /** Sends an acknowledgement if one is owed, or in any case. */
  public void acknowledge(boolean always) {
    if (transmitter != null && (always || (greeted && transmitter.owesAcknowledgement()))) {
      transmitter.sendAcknowledgement();
      transmit();
    }
  }

  /** Gives the link what it has room for. */
  public void transmit() {
    Transmitter current = transmitter;
    if (current != null) {
      if (greeted && !peerIsVerbena() && !current.link().carriesAcknowledgements()) {
        probes.sendIfNeeded();
      }
      backlogged = !current.run();
    }
  }

  int generation() {
    return generation;
  }

  boolean peerIsVerbena() {
    return peerGeneration != 0;
  }

  /**
   * A restarted Linux counts from 1 again, so what its former self sent must not be named to it.
   */
  long acknowledgement() {
    return heardMessage || peerIsVerbena() ? lastReceived : 0;
  }

  /** Returns false if the message must wait, because its sender ignores the congestion map. */
  boolean admits(Header header) {
    Port port = ports.find(header.destinationPort);
    return port == null || !port.isFull();
  }

  /** Takes a whole frame. */
  void receive(Header header, ByteBuffer payload, int at) {
    boolean respond = !greeted;
    if (!greeted) {
      greet(header.isBare() ? (int) header.extension(Header.GENERATION) : 0);
    }
    if (header.has(Header.CONGESTION_MAP)) {
      if (header.length != CongestionMap.BYTES) {
        throw Header.violation("a congestion map has " + header.length + " bytes");
      }
      congestion.read(payload, at);
      ports.offerRoom();
    } else if (!header.isBare()) {
      respond |= accept(header, payload, at);
    }
    outbox.acknowledge(header.acknowledgement);
    if (header.has(Header.ACK_REQUIRED)) {
      acknowledge(true);
    } else if (respond) {
      transmit();
    }
  }

  private void attach(Outgoing entry, Transfer transfer, boolean confirmWrites) {
    if (transfer.operation == null) {
      entry.extension = Header.COOKIE;
      entry.extensionValue = transfer.cookie;
      return;
    }
    entry.transfer().copyFrom(transfer);
    entry.stage = Stage.QUEUED;
    entry.needsConfirming = confirmWrites && transfer.operation == Operation.WRITE;
    if (!transfer.silent) {
      entry.extension = Header.USED_KEY;
      entry.extensionValue = transfer.key();
    } else if (entry.needsConfirming) {
      // A message that is acknowledged, and that no socket gets.
      entry.sourcePort = Ports.PING;
      entry.destinationPort = Ports.PROBE;
    } else {
      entry.sequence = 0;
    }
  }

  private void greet(int theirs) {
    if (counts.connections++ > 0 && theirs != peerGeneration) {
      int lost = outbox.dropSent();
      probes.forget();
      restarted(lost);
    }
    peerGeneration = theirs;
    greeted = true;
  }

  private void restarted(int lost) {
    counts.restarts++;
    lastReceived = 0;
    LOG.log(
        lost > 0 ? Level.WARNING : Level.DEBUG,
        "The RDS node at {0} has restarted; {1} message(s) may not have reached its former self",
        peer.getHostAddress(),
        lost);
  }

  /** Returns whether there may be something to send now. */
  private boolean accept(Header header, ByteBuffer payload, int at) {
    heardMessage = true;
    if (header.sequence <= lastReceived) {
      if (header.has(Header.RETRANSMITTED)) {
        counts.duplicates++;
        return false;
      }
      // This is the only sign that Linux gives.
      restarted(0);
    }
    lastReceived = header.sequence;
    counts.received++;
    Port port = ports.find(header.destinationPort);
    if (port != null) {
      port.deliver(senders.at(header.sourcePort), header, payload, at);
      return false;
    } else if (header.destinationPort == Ports.PROBE && header.sourcePort == Ports.PING) {
      probes.answered();
    } else if (header.destinationPort == Ports.PING
        && header.sourcePort != Ports.PING
        && outbox.size() < Math.max(sendBuffer, Header.MAX_LENGTH) + RESERVE) {
      probes.queue(Ports.PING, header.sourcePort);
    } else {
      counts.undeliverable++;
    }
    return true;
  }
}
