package dev.verbena.rds.node;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Status;
import dev.verbena.rds.engine.Session;
import dev.verbena.runtime.Log;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A peer, and the connection to it, which comes back for as long as there is something to send. */
public final class Remote {

  private static final long FIRST_PAUSE_NS = 500_000;
  private static final long PROBE_PAUSE_NS = 1_000_000_000;
  private static final long DOUBT_NS = 1_000_000_000;
  private static final int MOST_DOUBLINGS = 11;

  /** With nothing to send, a connection is still worth a few tries: the peer may be held back. */
  private static final int COURTESY_DIALS = 4;

  private final Node node;
  private final InetAddress address;
  private final Session session;
  private final boolean leads;
  private final boolean mirror;
  private @Nullable Wire wire;
  private @Nullable RdmaException lastFailure;
  private boolean up;
  private boolean heard;
  private boolean doubted;
  private long doubtedAt;
  private long quietSince;
  private long probedAt = System.nanoTime();
  private long dialAt = System.nanoTime();
  private int failures;
  private int dialsOwed;

  /** A mirror is the accepting end of a node's connection to itself. */
  Remote(Node node, InetAddress address, Session session, boolean mirror) {
    this.node = node;
    this.address = address;
    this.session = session;
    this.mirror = mirror;
    leads =
        !mirror && Arrays.compareUnsigned(node.address().getAddress(), address.getAddress()) <= 0;
  }

  public InetAddress address() {
    return address;
  }

  public Session session() {
    return session;
  }

  /** Returns whether this end's connection wins over the peer's. The lower address's does. */
  public boolean leads() {
    return leads;
  }

  public @Nullable Wire wire() {
    return wire;
  }

  public boolean isMirror() {
    return mirror;
  }

  /** Returns why the last connection failed, unless one has worked since. */
  public @Nullable RdmaException lastFailure() {
    return session.isGreeted() ? null : lastFailure;
  }

  /** Takes a connection that is being made, in place of any other. */
  public void adopt(Wire next) {
    drop(
        new RdmaException(
            Reason.PEER_LOST,
            "The RDS node at " + address.getHostAddress() + " connected anew",
            "Nothing is needed."),
        Status.FLUSHED);
    wire = next;
    doubted = false;
    quietSince = System.nanoTime();
  }

  public void established() {
    up = true;
    session.linkUp(Objects.requireNonNull(wire));
  }

  /** The peer wants a connection. If there seems to be one, a frame shows whether it is alive. */
  public void knocked() {
    dialsOwed = Math.max(dialsOwed, 1);
    dialAt = System.nanoTime();
    session.acknowledge(true);
  }

  /**
   * The peer asks for a new connection. Returns whether the present one stays for now: the request
   * may be stale, or may have overtaken the news of why this one broke, which an operation waits
   * for.
   */
  public boolean keepsWire() {
    if (!up) {
      return leads && wire != null;
    } else if (!doubted) {
      doubted = true;
      doubtedAt = System.nanoTime();
    }
    knocked();
    return System.nanoTime() - doubtedAt < DOUBT_NS;
  }

  /** Notes a sign of life. */
  public void heard() {
    doubted = false;
    heard = true;
  }

  /** Ends the connection, if there is one. The status is that of the request that failed. */
  public void drop(RdmaException why, Status status) {
    Wire old = wire;
    if (old == null) {
      return;
    }
    wire = null;
    old.close();
    if (session.isGreeted()) {
      failures = 0;
      dialsOwed = COURTESY_DIALS;
    }
    if (up) {
      up = false;
      session.linkLost(status);
    }
    failed(why);
  }

  /** Ends the connection after an error of the system's. */
  public void drop(IOException why) {
    drop(explain(why), Status.FLUSHED);
  }

  /** Does what is due, and returns how long the next tick may wait. */
  long tick(long now) {
    if (wire != null) {
      wire.tick();
    }
    if (wire != null) {
      watch(now);
    } else if (isWanted() && now - dialAt >= 0) {
      dial();
    }
    return wire == null && isWanted() ? dialAt - now : Long.MAX_VALUE;
  }

  /** Returns whether it has no connection and is owed nothing, and so need not be kept. */
  boolean isAbsent() {
    return !mirror && !up && session.unfinished() == 0;
  }

  /** Returns whether it has been absent, and left alone, for the node's timeout. */
  boolean hasLeft(long now) {
    return isAbsent() && wire == null && dialsOwed == 0 && now - dialAt > node.timeoutNs();
  }

  private boolean isWanted() {
    return !mirror && (session.unfinished() > 0 || dialsOwed > 0);
  }

  private void watch(long now) {
    // A device tells a paused peer from a lost one. On TCP, connecting again loses nothing.
    boolean watchedByDevice = node.carrier().device() != null;
    // A sender that is held back writes nothing, and so would never learn that the peer's host has
    // died.
    boolean probes = now - probedAt > PROBE_PAUSE_NS && session.takeHeldBack();
    probedAt = probes ? now : probedAt;
    session.acknowledge(probes);
    if (heard || (session.isGreeted() && (session.unfinished() == 0 || watchedByDevice))) {
      heard = false;
      quietSince = now;
    } else if (now - quietSince > node.timeoutNs()) {
      drop(
          new RdmaException(
              Reason.TIMED_OUT,
              "The RDS node at " + address.getHostAddress() + " does not answer",
              remedy()),
          Status.FLUSHED);
    }
  }

  private void dial() {
    dialsOwed = Math.max(0, dialsOwed - 1);
    try {
      node.carrier().dial(this);
    } catch (IOException e) {
      abandon(explain(e));
    } catch (RdmaException e) {
      abandon(e);
    }
  }

  private void abandon(RdmaException why) {
    if (wire == null) {
      failed(why);
    } else {
      drop(why, Status.FLUSHED);
    }
  }

  private void failed(RdmaException why) {
    Log.debug("The RDS connection to " + address.getHostAddress() + " is down", why);
    lastFailure = why;
    if (failures > 1) {
      session.forgetCongestion();
    }
    // The end that leads goes first, and chance keeps the two from meeting again and again.
    long pause = FIRST_PAUSE_NS << Math.min(MOST_DOUBLINGS, failures++ + (leads ? 0 : 3));
    dialAt = System.nanoTime() + ThreadLocalRandom.current().nextLong(pause / 2, pause);
    node.poller().wake();
  }

  private RdmaException explain(IOException cause) {
    RdmaException failure =
        new RdmaException(
            cause instanceof ConnectException ? Reason.REFUSED : Reason.PEER_LOST,
            "The TCP connection to the RDS node at "
                + address.getHostAddress()
                + " failed: "
                + cause.getMessage(),
            remedy());
    failure.initCause(cause);
    return failure;
  }

  private static String remedy() {
    return "Check that a node runs there, with the same carrier, port and type of service.";
  }
}
