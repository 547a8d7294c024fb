package dev.verbena.sdp.stream;

import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.ExitTasks;
import dev.verbena.runtime.Log;
import dev.verbena.runtime.Workers;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Delivers and disconnects streams that their programs have closed or left by exiting, as a kernel
 * does for TCP. The peer's JVM takes what is left, whether or not its program reads.
 */
final class Closer {
  /** How long a stream waits for the peer to close too. This is TCP's time in FIN-WAIT-2. */
  private static final Duration FIN_WAIT = Duration.ofSeconds(60);

  private static final Duration ABORT_WAIT = Duration.ofSeconds(1);

  /** How long an exit waits for a peer that has all of the data, and lacks only the notice. */
  private static final Duration NOTICE_WAIT = Duration.ofSeconds(2);

  private static final Map<Session, SdpStream> OPEN = new ConcurrentHashMap<>();

  static {
    ExitTasks.add(Closer::deliverAll);
  }

  private Closer() {}

  static void opened(Session session, SdpStream stream) {
    OPEN.put(session, stream);
    if (ExitTasks.hasBegun()) {
      prepareExit(session);
    }
  }

  static void close(Session session, int lingerSeconds) {
    boolean reset;
    session.enter();
    try {
      if (session.closed) {
        return;
      }
      session.pump();
      session.closed = true;
      // As in TCP, a peer is told when some of its data will never be read.
      reset =
          lingerSeconds == 0
              || session.protocol.available() > 0
              || session.protocol.offered() > 0
              || session.sender.isOffering();
      if (session.ended) {
        free(session);
      } else {
        checkLater(session, reset, System.nanoTime());
      }
      session.change(reset ? session::abort : session.protocol::close);
    } finally {
      session.leave();
    }
    session.abandon();
    if (!reset && session.exiting) {
      deliverInExit(session);
    } else if (!reset && lingerSeconds > 0) {
      await(session, Session.DELIVERED, TimeUnit.SECONDS.toNanos(lingerSeconds));
    }
  }

  /** Follows the later of the close and the end, under the session's lock. */
  static void free(Session session) {
    if (session.closeTimer != null) {
      session.closeTimer.cancel();
    }
    OPEN.remove(session);
    Workers.shared().execute(session.link::close);
  }

  /** Follows a write or a close during the exit, which can halt the JVM as soon as that returns. */
  static void deliverInExit(Session session) {
    session.change(session.sender::confirm);
    await(session, Session.DELIVERED, Carrier.LONGEST_PAUSE.toNanos());
  }

  static List<SdpStream> unclosed() {
    return OPEN.entrySet().stream()
        .filter(each -> !each.getKey().closed)
        .map(Map.Entry::getValue)
        .toList();
  }

  private static void checkLater(Session session, boolean reset, long closedAtNs) {
    Runnable check =
        () -> {
          boolean delivered = reset || session.sender.isDelivered();
          if (!delivered && System.nanoTime() - closedAtNs < Carrier.LONGEST_PAUSE.toNanos()) {
            checkLater(session, false, closedAtNs);
            return;
          } else if (!delivered) {
            Log.warning(undelivered(session), null);
          }
          session.end(null);
        };
    session.closeTimer =
        EventLoop.shared().schedule(reset ? ABORT_WAIT : FIN_WAIT, () -> session.change(check));
  }

  /** It closes nothing, since other shutdown hooks may be using their sockets. */
  private static void deliverAll() {
    long startNs = System.nanoTime();
    List<Session> sessions = List.copyOf(OPEN.keySet());
    List<Session> owing = sessions.stream().filter(Closer::prepareExit).toList();
    for (Session session : sessions) {
      await(session, Session.MAY_EXIT, NOTICE_WAIT.toNanos() - (System.nanoTime() - startNs));
    }
    for (Session session : owing) {
      if (!await(session, Session.MAY_EXIT, 0)) {
        ExitTasks.tell(
            "the exit waits for the SDP peer at "
                + Carrier.text(session.link.connection.remoteAddress())
                + " to take what was written. Is it paused?");
      }
      long leftNs = Carrier.LONGEST_PAUSE.toNanos() - (System.nanoTime() - startNs);
      if (!await(session, Session.MAY_EXIT, leftNs)) {
        throw new IllegalStateException(undelivered(session));
      }
    }
  }

  /** Returns whether the peer may lack some of the data. */
  private static boolean prepareExit(Session session) {
    session.enter();
    try {
      boolean owing = !session.ended && !session.sender.isDelivered();
      session.change(
          () -> {
            session.exiting = true;
            session.protocol.prepareExit();
            session.exitWaits = !session.sender.isDelivered();
          });
      return owing;
    } finally {
      session.leave();
    }
  }

  private static String undelivered(Session session) {
    return "The SDP peer at %s did not take the end of a stream within %d minutes. Check that it runs."
        .formatted(
            Carrier.text(session.link.connection.remoteAddress()),
            Carrier.LONGEST_PAUSE.toMinutes());
  }

  private static boolean await(Session session, int event, long timeoutNs) {
    try {
      return session.await(event, timeoutNs);
    } catch (InterruptedIOException _) {
      return false;
    }
  }
}
