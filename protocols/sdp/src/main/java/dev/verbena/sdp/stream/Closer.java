package dev.verbena.sdp.stream;

import java.io.InterruptedIOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Sees streams out after their programs have closed them or exited, as a kernel does for TCP. */
final class Closer {
  /** How long a closed stream waits for a peer that does not read. */
  private static final long DELIVERY_NS = TimeUnit.MINUTES.toNanos(5);

  /** How long it then waits for the peer to close too. This is TCP's time in FIN-WAIT-2. */
  private static final long FAREWELL_NS = TimeUnit.SECONDS.toNanos(60);

  private static final long ABORT_NS = TimeUnit.SECONDS.toNanos(1);
  private static final long EXIT_NS = TimeUnit.SECONDS.toNanos(5);

  private static final Set<Session> OPEN = ConcurrentHashMap.newKeySet();

  static {
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(Closer::deliverAll, "verbena-sdp-exit"));
    } catch (IllegalStateException _) {
      // The JVM is exiting already.
    }
  }

  private Closer() {}

  static void opened(Session session) {
    OPEN.add(session);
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
      session.change(reset ? session::abort : session.sender::shutDown);
    } finally {
      session.leave();
    }
    Thread.ofVirtual().name("verbena-sdp-close").start(() -> finish(session, reset));
    if (!reset && lingerSeconds > 0) {
      await(session, Session.DELIVERED, System.nanoTime(), TimeUnit.SECONDS.toNanos(lingerSeconds));
    }
  }

  private static void finish(Session session, boolean reset) {
    try {
      if (reset || await(session, Session.DELIVERED, System.nanoTime(), DELIVERY_NS)) {
        await(session, Session.ENDED, System.nanoTime(), reset ? ABORT_NS : FAREWELL_NS);
      }
      session.change(() -> session.end(null));
    } finally {
      OPEN.remove(session);
      session.link.close();
    }
  }

  /** It closes nothing, since other shutdown hooks may be using their sockets. */
  private static void deliverAll() {
    long start = System.nanoTime();
    for (Session session : OPEN) {
      session.change(session.sender::confirm);
      await(session, Session.DELIVERED, start, EXIT_NS);
    }
  }

  private static boolean await(Session session, int event, long start, long timeoutNs) {
    try {
      return session.sleep(event, start, timeoutNs);
    } catch (InterruptedIOException _) {
      return false;
    }
  }
}
