package dev.verbena.roce.rc;

import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.core.spi.Failures;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.PacketSink;
import dev.verbena.soft.SoftConnection;
import java.net.InetSocketAddress;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One end of an established connection: its requester, its responder, and the watch on an idle
 * peer. Times count from any moment in the past. Any call can end the connection, and none but
 * {@link #leave} may follow that.
 */
public final class RcTransport {
  /** The time of what is not due. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final long PROBE_INTERVAL_NS = 2_000_000_000;
  private static final int PROBES = 4;

  /** A program that posts this soon after a request came is taken to be replying to it. */
  private static final long REPLY_NS = 50_000;

  /** The least time between two congestion notifications, as on cards. */
  private static final long NOTIFICATION_GAP_NS = 50_000;

  /** The memory that losses took is freed at a probe or its answer, but no more often than this. */
  private static final long RELEASE_GAP_NS = 1_000_000_000;

  /** Is asked each time that something has gone unanswered. */
  public interface Liveness {
    /**
     * Returns whether a peer that has been silent from some time, and for so long, may still
     * answer.
     */
    boolean keepsWaiting(long sinceNs, long silentNs);
  }

  private final SoftConnection connection;
  private final Requester requester;
  private final Responder responder;
  private final PacketSink sink;
  private final int peerQueuePair;
  private final boolean selective;
  private final Liveness liveness;
  private final long probeIntervalNs;
  private final long probeRoundingNs;
  private long heardNs;
  private long probeDueNs;
  private int probes;
  private long releasedNs;
  private long notifiedNs = -NOTIFICATION_GAP_NS;
  private long askedNs = -REPLY_NS;
  private boolean replying;
  private boolean holdingAck;

  /**
   * Starts the transport.
   *
   * @param reorderBytes the memory that is left for packets that come early, which many share
   */
  public RcTransport(
      SoftConnection connection,
      RcParameters parameters,
      PacketSink sink,
      Semaphore reorderBytes,
      @Nullable Liveness detector,
      long nowNs) {
    this.connection = connection;
    this.sink = sink;
    peerQueuePair = parameters.peerQueuePair();
    selective = parameters.selective();
    long peerTimeoutNs = TimeUnit.NANOSECONDS.convert(connection.options().peerTimeout());
    probeIntervalNs = Math.min(PROBE_INTERVAL_NS, peerTimeoutNs / PROBES);
    probeRoundingNs = Long.highestOneBit(probeIntervalNs / 32 + 1) - 1;
    liveness = detector != null ? detector : (_, silentNs) -> silentNs < peerTimeoutNs;
    long ackTimeoutNs = TimeUnit.NANOSECONDS.convert(connection.options().ackTimeout());
    RetryTimer timer = new RetryTimer(ackTimeoutNs, peerTimeoutNs, liveness);
    requester = new Requester(connection, parameters, sink, timer, reorderBytes);
    responder = new Responder(connection, parameters, sink, reorderBytes);
    hear(nowNs);
  }

  /** Returns how many reads and atomics a connection offers to have under way, each way. */
  public static int readsInFlight(SoftConnection connection) {
    long most = connection.domain().device().limit(Limit.READS_IN_FLIGHT);
    return (int) Math.min(most, connection.options().readsInFlight());
  }

  /**
   * Takes a packet of the reliable service. What it calls for is sent by {@link #answer}, but for a
   * congestion notification, which cannot wait.
   *
   * @return false for a probe or its answer, which do not make an idle connection a busy one
   */
  public boolean receive(Packet packet, long nowNs) {
    hear(nowNs);
    if (packet.isMarked() && !packet.has(Opcode.CONGESTION)) {
      notifyCongestion(nowNs);
      if (selective && packet.has(Opcode.RESPONSE) && packet.has(Opcode.PAYLOAD)) {
        // Such a peer answers reads as fast as this end asks.
        requester.noteCongestion();
      }
    }
    if (!packet.has(Opcode.RESPONSE | Opcode.CONGESTION)) {
      askedNs = nowNs;
      if (responder.receive(packet)) {
        return true;
      }
    } else if (packet.has(Opcode.CONGESTION)) {
      requester.noteCongestion();
      responder.noteCongestion(nowNs);
    } else if (!requester.isIdle()) {
      requester.receive(packet, nowNs);
      return true;
    }
    releaseSpareMemory(nowNs);
    return false;
  }

  /**
   * Sends what some packets called for.
   *
   * @param polled whether {@link #progress} follows at once. If so, and the program has been
   *     replying, the acknowledgement waits one poll more, to share a system call with the reply.
   */
  public void answer(long nowNs, boolean polled) {
    holdingAck = polled && replying && responder.owesOnlyAck() && !requester.canSend();
    if (!holdingAck) {
      send(nowNs);
    }
  }

  /** Starts what the program has posted. */
  public void transmit(long nowNs) {
    replying = nowNs - askedNs < REPLY_NS;
    send(nowNs);
  }

  /** Acts on timers and sends what can be sent. Returns whether there was anything. */
  public boolean progress(long nowNs) {
    if (holdingAck) {
      holdingAck = false;
      return true;
    }
    if (nowNs >= dueNs()) {
      requester.pacer().update(nowNs);
      responder.pacer().update(nowNs);
      if (nowNs >= timerDueNs()) {
        expire(nowNs);
      }
    }
    if (connection.hasEnded()) {
      return true;
    }
    responder.checkReceives();
    boolean busy = hasWork();
    if (busy) {
      replying = false;
      send(nowNs);
    }
    return busy;
  }

  /** Returns whether {@link #progress} has something to send. */
  public boolean hasWork() {
    return responder.hasWork() || requester.canSend();
  }

  /** Returns when {@link #progress} must run, at the latest. */
  public long dueNs() {
    return Math.min(timerDueNs(), Math.min(requester.pacer().dueNs(), responder.pacer().dueNs()));
  }

  /** Sends any last acknowledgement, and returns the private data for the disconnect request. */
  public byte[] leave(@Nullable RdmaException cause) {
    if (responder.owesOnlyAck()) {
      responder.sendAck();
    }
    requester.release(true);
    responder.release(true);
    Status status =
        cause == null
            ? Status.SUCCESS
            : cause.status().filter(_ -> !responder.hasRefused()).orElse(Status.FLUSHED);
    int syndrome = responder.finalSyndrome();
    return new DisconnectRequestData(syndrome, responder.sequenceFor(syndrome), status).toBytes();
  }

  /** Ends the connection as the private data of the peer's disconnect request says. */
  public void peerLeft(byte[] privateData, long nowNs) {
    DisconnectRequestData lastAck = DisconnectRequestData.read(privateData);
    if (lastAck != null) {
      requester.acknowledge(lastAck.syndrome(), lastAck.sequence(), nowNs);
    }
    InetSocketAddress peer = connection.remoteAddress();
    Status status = lastAck == null ? Status.SUCCESS : lastAck.status();
    connection.terminate(
        switch (status) {
          case SUCCESS -> null;
          case FLUSHED ->
              Failures.peerLost(peer, "the connection failed at its end, which says why");
          default -> Failures.peerRequestFailed(peer, status);
        });
  }

  /** Tells the peer that the network marked a packet of its as congested (IBTA annex A17.9.3). */
  private void notifyCongestion(long nowNs) {
    if (nowNs - notifiedNs >= NOTIFICATION_GAP_NS) {
      notifiedNs = nowNs;
      sink.begin(Opcode.CONGESTION_NOTIFICATION, peerQueuePair, 0, 0).setCongestionNotification();
      sink.commit();
    }
  }

  private long timerDueNs() {
    return requester.isIdle() ? probeDueNs : requester.dueNs();
  }

  private void releaseSpareMemory(long nowNs) {
    if (nowNs - releasedNs >= RELEASE_GAP_NS) {
      releasedNs = nowNs;
      requester.release(false);
      responder.release(false);
    }
  }

  private void hear(long nowNs) {
    heardNs = nowNs;
    planProbe(nowNs);
    probes = 0;
  }

  /** The time is rounded up, so that many idle connections probe in a few wake-ups. */
  private void planProbe(long nowNs) {
    probeDueNs = (nowNs + probeIntervalNs) | probeRoundingNs;
  }

  /** Requests go first: an acknowledgement is shorter, and so can end their batch of packets. */
  private void send(long nowNs) {
    holdingAck = false;
    requester.transmit(nowNs);
    if (!connection.hasEnded()) {
      responder.transmit(nowNs);
    }
  }

  private void expire(long nowNs) {
    if (!requester.isIdle()) {
      requester.expire(nowNs);
    } else if (++probes > 1
        && !liveness.keepsWaiting(heardNs, nowNs - heardNs)
        && probes > PROBES) {
      String silence = "it has not answered for " + (nowNs - heardNs) / 1_000_000 + " ms";
      connection.terminate(Failures.peerLost(connection.remoteAddress(), silence));
    } else {
      planProbe(nowNs);
      requester.sendProbe();
    }
  }
}
