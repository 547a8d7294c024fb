package dev.verbena.agent.ring;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.ring.Outbound.Outcome;
import dev.verbena.runtime.SpinPolicy;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/**
 * A moved socket's writes. What the ring cannot take goes to TCP, so a writer blocks, times out and
 * becomes ready just as it does there.
 */
final class Writer {
  /** A write that blocks gives TCP so much, and then tries the ring again. */
  private static final int MOST_OVERFLOW_BYTES = 256 << 10;

  /** A reader that has read nothing for so long is not waited for, until it reads again. */
  private static final long STALL_NS = 1_000_000;

  private static final long PAUSE_NS = 20_000;

  final Cursor source = new Cursor();
  private final Outbound outbound;
  private final TrackedSocket socket;
  private final SpinPolicy spin = new SpinPolicy();
  private boolean started;
  private long stalledAt = -1;

  /** Waiting for the reader between two files would only leave TCP empty. */
  private boolean sendsFiles;

  Writer(Outbound outbound, TrackedSocket socket) {
    this.outbound = outbound;
    this.socket = socket;
  }

  /** Comes before bytes go to the TCP socket other than by a write. Returns whether they may. */
  boolean announceFile() {
    sendsFiles = true;
    return outbound.announceTcp();
  }

  /** As in the kernel, a failure after some of a call's bytes is left for the next call. */
  long write(Cursor from) throws IOException {
    long total = from.remaining;
    try {
      long result = writeAll(from);
      return from.remaining < total ? total - from.remaining : result;
    } catch (IOException e) {
      if (from.remaining == total) {
        throw e;
      }
      return total - from.remaining;
    }
  }

  /** Returns the kernel's last result if it stops short. */
  private long writeAll(Cursor from) throws IOException {
    while (from.remaining > 0) {
      Outcome outcome = started || start() ? outbound.offer(from) : Outcome.USE_TCP;
      if (outcome == Outcome.PUBLISHED || (outcome == Outcome.BEHIND && awaitRoom(from))) {
        continue;
      }
      long wanted = 1;
      if (outcome != Outcome.PUBLISHED_BUT_ONE) {
        outbound.announceTcp();
        boolean inPart = outcome == Outcome.BEHIND && socket.blocking;
        wanted =
            inPart && from.remaining > MOST_OVERFLOW_BYTES
                ? Math.min(from.length, MOST_OVERFLOW_BYTES)
                : from.remaining;
      }
      long result = toTcp(from, wanted);
      if (result < wanted) {
        return result;
      }
    }
    return 0;
  }

  private boolean start() throws IOException {
    if (!socket.outputOnTcp && outbound.isRead()) {
      socket.holdNoDelay();
      started = true;
    }
    return started;
  }

  /**
   * Lets a write that may block wait while its reader is reading. A stream that is faster than its
   * reader would otherwise keep TCP full, and never leave it.
   */
  private boolean awaitRoom(Cursor from) {
    if (!socket.blocking || sendsFiles || outbound.progress() == stalledAt) {
      return false;
    }
    int length = (int) Math.min(from.remaining, Ring.MOST_BYTES);
    for (spin.begin(Long.MAX_VALUE); spin.again(); ) {
      if (outbound.hasCaughtUp(length)) {
        return spin.paid();
      }
    }
    long seen = outbound.progress();
    long seenAtNs = System.nanoTime();
    while (System.nanoTime() - seenAtNs < STALL_NS) {
      LockSupport.parkNanos(PAUSE_NS);
      if (outbound.hasCaughtUp(length)) {
        return true;
      } else if (outbound.progress() != seen) {
        seen = outbound.progress();
        seenAtNs = System.nanoTime();
      }
    }
    stalledAt = seen;
    return false;
  }

  private long toTcp(Cursor from, long wanted) throws IOException {
    long result;
    try {
      result =
          wanted <= from.length
              ? JdkCalls.get().write(socket.fd, from.address, (int) wanted)
              : JdkCalls.get().writev(socket.fd, from.restAsVectors(), from.vectorCount());
    } catch (IOException e) {
      socket.outputOnTcp = true;
      throw e;
    }
    if (result > 0) {
      socket.tcpWritten += result;
      from.skip(result);
      outbound.wroteToTcp();
    }
    return result;
  }
}
