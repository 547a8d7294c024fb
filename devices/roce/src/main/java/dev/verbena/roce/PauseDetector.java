package dev.verbena.roce;

import dev.verbena.roce.cm.Exchange;
import dev.verbena.roce.rc.RcTransport;
import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Timer;

/**
 * Decides whether to go on waiting for a silent verbena peer. A card answers for a paused program,
 * and this device cannot. So a peer counts as paused while its host answers and its process does
 * not.
 */
final class PauseDetector implements RcTransport.Liveness {
  /** Ends the wait where a firewall drops RoCE's port alone. */
  private static final long LONGEST_PAUSE_NS = 3_600_000_000_000L;

  /** Hosts limit how often they send ICMP errors. */
  private static final long LEAST_ANSWER_GAP_NS = 4_000_000_000L;

  private final Exchange exchange;
  private final long peerTimeoutNs;
  private final Timer probe;

  // Of the current silence.
  private long silentSinceNs = -1;
  private long waitUntilNs;
  private int hostAnswers;
  private int processAnswers;

  PauseDetector(Exchange exchange, EventLoop loop, long peerTimeoutNs) {
    this.exchange = exchange;
    this.peerTimeoutNs = peerTimeoutNs;
    // The caller may hold the port's writer.
    probe = new Timer(loop, exchange::probe);
  }

  @Override
  public boolean keepsWaiting(long sinceNs, long silentNs) {
    if (sinceNs != silentSinceNs) {
      silentSinceNs = sinceNs;
      waitUntilNs = peerTimeoutNs;
      hostAnswers = exchange.hostAnswers();
      processAnswers = exchange.processAnswers();
    }

    if (exchange.processAnswers() != processAnswers) {
      // It runs, and yet the connection does not move.
      return silentNs < peerTimeoutNs;
    } else if (exchange.hostAnswers() != hostAnswers) {
      hostAnswers = exchange.hostAnswers();
      waitUntilNs = silentNs + Math.max(peerTimeoutNs, LEAST_ANSWER_GAP_NS);
    }
    if (silentNs >= peerTimeoutNs / 4) {
      probe.fireWithin(0);
    }
    return silentNs < Math.min(waitUntilNs, Math.max(peerTimeoutNs, LONGEST_PAUSE_NS));
  }
}
