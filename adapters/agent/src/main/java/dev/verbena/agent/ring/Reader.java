package dev.verbena.agent.ring;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.ring.Inbound.Next;
import dev.verbena.runtime.PolledWait;
import dev.verbena.runtime.SpinPolicy;
import java.io.IOException;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;
import sun.net.ConnectionResetException;

/**
 * A moved socket's reads. A wait spins while that pays, then sleeps briefly on a futex, and then on
 * the TCP socket, where a close, an interrupt and the peer's death end it as they always do.
 */
final class Reader {
  /** The longest sleep on the futex, and so the longest that those three may go unnoticed. */
  private static final long FUTEX_NS = 10_000_000;

  /** After such a sleep has timed out, so many waits do without. */
  private static final int FUTEX_SKIPS = 8;

  final Cursor target = new Cursor();
  private final Inbound inbound;
  private final Outbound outbound;
  private final TrackedSocket socket;
  private final SpinPolicy spin = new SpinPolicy();
  private final PolledWait polled =
      new PolledWait() {
        @Override
        protected boolean isOver() {
          return inbound.next() != Next.UNKNOWN;
        }
      };
  private boolean started;
  private int futexSkips;

  /** The kernel reports a failure once. It is kept until the bytes before it have been read. */
  private @Nullable IOException failure;

  Reader(Inbound inbound, Outbound outbound, TrackedSocket socket) {
    this.inbound = inbound;
    this.outbound = outbound;
    this.socket = socket;
  }

  long read(Cursor into) throws IOException {
    if (!started) {
      started = true;
      inbound.open();
    }
    try {
      return into.remaining == 0 ? 0 : readSome(into);
    } finally {
      socket.afterFastRead();
    }
  }

  private long readSome(Cursor into) throws IOException {
    long total = inbound.drain(into);
    while (into.remaining > 0) {
      if (total > 0) {
        if (!hasMoreInTcp()) {
          break;
        }
      } else if (failure != null || inbound.isBroken()) {
        throw takeFailure();
      } else if (mustLookAgain()) {
        total = inbound.drain(into);
        continue;
      }
      int wanted = inbound.tcpWanted(into);
      int result = fromTcp(into, wanted);
      if (result > 0) {
        total += inbound.tookFromTcp(into, result);
      }
      total += inbound.drain(into);
      if (total > 0 && result < wanted) {
        break;
      } else if (total == 0 && result < 0 && failure == null) {
        return result == JdkCalls.EOF ? end() : result;
      }
    }
    return total;
  }

  /** Comes before a read from TCP that has nothing to return yet. */
  private boolean mustLookAgain() {
    return socket.blocking ? awaitBriefly(Long.MAX_VALUE) : socket.asynchronous && !inbound.arm();
  }

  private boolean hasMoreInTcp() {
    try {
      return failure == null
          && inbound.expectsTcp()
          && (!socket.blocking || JdkCalls.get().available(socket.fd) > 0);
    } catch (IOException _) {
      // The bytes that were read come first. The next read meets the same failure.
      return false;
    }
  }

  private int fromTcp(Cursor into, int wanted) {
    int result;
    try {
      result = JdkCalls.get().read(socket.fd, into.address, wanted);
    } catch (IOException e) {
      failure = e;
      result = JdkCalls.EOF;
    }
    if (result == JdkCalls.EOF) {
      inbound.tcpEnded();
      // If the peer has closed, only TCP can fail the writes as it would have.
      socket.outputOnTcp = true;
    }
    return result;
  }

  /** A peer that dies with bytes unread resets its connection, which the kernel could not know. */
  private int end() throws IOException {
    if (!socket.inputShutDown && !inbound.hasEndedInOrder() && outbound.hasUnreadBytes()) {
      throw new ConnectionResetException("Connection reset");
    }
    return JdkCalls.EOF;
  }

  private IOException takeFailure() {
    IOException taken = failure;
    failure = null;
    return taken != null
        ? taken
        : new SocketException("The peer has damaged the connection's shared memory");
  }

  boolean awaitBriefly(long timeoutNs) {
    boolean virtual = Thread.currentThread().isVirtual();
    Next next = inbound.next();
    if (next == Next.UNKNOWN) {
      for (spin.begin(timeoutNs); spin.again(); ) {
        next = inbound.next();
        if (next != Next.UNKNOWN) {
          spin.paid();
          break;
        }
      }
    }
    if (next == Next.UNKNOWN && !virtual) {
      sleepOnFutex(Math.min(timeoutNs, FUTEX_NS));
    } else if (next != Next.HERE && virtual) {
      polled.await(timeoutNs, next == Next.UNKNOWN);
    }
    return next == Next.HERE || !inbound.arm();
  }

  private void sleepOnFutex(long timeoutNs) {
    if (futexSkips > 0) {
      futexSkips--;
    } else if (inbound.sleepOnFutex(timeoutNs)) {
      futexSkips = inbound.next() == Next.UNKNOWN ? FUTEX_SKIPS : 0;
    }
  }
}
