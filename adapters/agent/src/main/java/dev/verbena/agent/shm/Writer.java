package dev.verbena.agent.shm;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.shm.Outbound.Outcome;
import dev.verbena.runtime.SpinPolicy;
import java.io.IOException;

/**
 * A moved socket's writes. What the ring cannot take goes to TCP, so a writer blocks, times out and
 * becomes ready just as it does there.
 */
final class Writer {
  /** A write that blocks gives TCP so much, and then tries the ring again. */
  private static final int MOST_OVERFLOW_BYTES = 256 << 10;

  final Cursor source = new Cursor();
  private final Outbound outbound;
  private final TrackedSocket socket;
  private final SpinPolicy spin = new SpinPolicy();
  private boolean started;

  Writer(Outbound outbound, TrackedSocket socket) {
    this.outbound = outbound;
    this.socket = socket;
  }

  long write(Cursor from) throws IOException {
    long total = from.remaining;
    while (from.remaining > 0) {
      Outcome outcome = started || start() ? outbound.offer(from) : Outcome.USE_TCP;
      if (outcome == Outcome.PUBLISHED || (outcome == Outcome.FULL && awaitRoom(from))) {
        continue;
      }
      long wanted = 1;
      if (outcome != Outcome.PUBLISHED_BUT_ONE) {
        outbound.announceTcp();
        boolean inPart = outcome == Outcome.FULL && socket.blocking;
        wanted =
            inPart && from.remaining > MOST_OVERFLOW_BYTES
                ? Math.min(from.length, MOST_OVERFLOW_BYTES)
                : from.remaining;
      }
      long result = toTcp(from, wanted);
      if (result < wanted) {
        return from.remaining < total ? total - from.remaining : result;
      }
    }
    return total;
  }

  private boolean start() throws IOException {
    if (!socket.outputOnTcp && outbound.isRead()) {
      socket.holdNoDelay();
      started = true;
    }
    return started;
  }

  private boolean awaitRoom(Cursor from) {
    int length = (int) Math.min(from.remaining, Ring.MOST_BYTES);
    for (spin.begin(socket.blocking ? Long.MAX_VALUE : 0); spin.again(); ) {
      if (outbound.hasRoom(length)) {
        return spin.paid();
      }
    }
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
