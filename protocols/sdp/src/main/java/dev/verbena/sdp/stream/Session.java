package dev.verbena.sdp.stream;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import dev.verbena.core.Completion;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.sdp.protocol.Hello;
import dev.verbena.sdp.protocol.Protocol;
import dev.verbena.sdp.protocol.Sender;
import dev.verbena.sdp.protocol.Violation;
import java.net.SocketException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The protocol on a link, behind a lock. Whichever thread calls does the work, and nothing here
 * waits. A device's failure never escapes: it ends the session.
 */
final class Session extends Pollable {
  // Events besides OP_READ and OP_WRITE. All of them hold once the connection has ended.
  static final int OFFERED = 1 << 8;
  static final int FETCHED = 1 << 9;
  static final int OFFER_SETTLED = 1 << 10;
  static final int DELIVERED = 1 << 11;
  static final int ENDED = 1 << 12;

  private static final int LOCK_SPINS = 200;

  final Link link;
  final Protocol protocol;
  final Sender sender;

  /** Held for the whole of a blocking read, which may want to fetch what the peer offers. */
  final ReentrantLock reading = new ReentrantLock();

  private final ReentrantLock lock = new ReentrantLock();
  private final Consumer<Completion> handler = this::handle;
  private final AtomicBoolean remembered = new AtomicBoolean();
  private volatile boolean armed;

  // Guarded by the lock.
  boolean inputShut;
  boolean outputShut;
  boolean closed;
  boolean ended;
  boolean fetching;
  private @Nullable String trouble;
  private int polls;

  // The keeper's own.
  private int pollsAtTick;

  Session(Link link, Hello peer) {
    this.link = link;
    protocol = new Protocol(link.memory, link.layout, link, peer);
    sender = protocol.sender();
    link.completions.onReady(this::alarm);
  }

  /** Takes the lock. Its holders never wait, so a short spin usually saves a sleep. */
  void enter() {
    for (int i = 0; i < LOCK_SPINS; i++) {
      if (!lock.hasQueuedThreads() && lock.tryLock()) {
        return;
      }
      Thread.onSpinWait();
    }
    lock.lock();
  }

  void leave() {
    lock.unlock();
  }

  /**
   * Runs a step that is off the data path, unless the connection has ended, and sends what is due.
   */
  void change(Runnable step) {
    enter();
    try {
      if (!ended) {
        step.run();
        flush();
      }
    } catch (RdmaException | IllegalStateException e) {
      fail(e);
    } finally {
      leave();
    }
    signal();
  }

  @Override
  public int poll(int events) {
    enter();
    try {
      attend();
      if (protocol.offered() > 0 && !reading.isLocked()) {
        decline();
      }
      return holding(events);
    } finally {
      leave();
    }
  }

  @Override
  public boolean rest(int events) {
    enter();
    try {
      return holding(events) == 0 && arm();
    } finally {
      leave();
    }
  }

  @Override
  public boolean rewardsSpinning() {
    return true;
  }

  /** Pumps, and lets the keeper know that somebody is doing so. */
  void attend() {
    polls++;
    pump();
  }

  /** Takes in what has arrived, and sends what that allows. Returns whether there was anything. */
  boolean pump() {
    try {
      if (ended || link.completions.poll(handler) == 0) {
        return false;
      } else if (protocol.isFinished() || protocol.peerAborted()) {
        end(null);
      } else if (closed && protocol.available() > 0) {
        // As in TCP, data for a closed socket is answered with a reset.
        abort();
      } else if (inputShut) {
        protocol.decline();
      }
      flush();
    } catch (RdmaException | IllegalStateException e) {
      fail(e);
    }
    signal();
    return true;
  }

  void flush() {
    try {
      if (!ended) {
        sender.flush();
      }
    } catch (RdmaException | IllegalStateException e) {
      fail(e);
    }
  }

  void decline() {
    if (!fetching) {
      protocol.decline();
      flush();
    }
  }

  /** Resets the connection. The peer disconnects once it has taken what was posted before. */
  void abort() {
    if (!sender.abort()) {
      end(null);
    }
  }

  /** Ends the connection. What has arrived can still be read. */
  void end(@Nullable String why) {
    if (!ended) {
      ended = true;
      trouble = why;
      link.connection.disconnect();
      signal();
    }
  }

  void fail(RuntimeException e) {
    end(e.getMessage());
  }

  /** Returns TCP's exception for a connection that has ended, with the cause if there is one. */
  SocketException failure(String message) {
    String why =
        trouble != null || protocol.peerAborted()
            ? trouble
            : link.connection.failure().map(RdmaException::getMessage).orElse(null);
    return new SocketException(why == null ? message : message + ": " + why);
  }

  /** Hands the session to the keeper until it is armed. */
  void remember() {
    if (!remembered.get() && !remembered.getAndSet(true)) {
      Keeper.remember(this);
    }
  }

  /** The keeper's turn. It does not touch the lock of a session that its program is polling. */
  void tend() {
    remembered.set(false);
    if (armed) {
      return;
    } else if (polls == pollsAtTick && (poll(ENDED) != 0 || rest(ENDED))) {
      return;
    }
    pollsAtTick = polls;
    remember();
  }

  private int holding(int events) {
    if (ended) {
      return events;
    }
    boolean readable = protocol.available() > 0 || protocol.peerClosed() || inputShut || closed;
    int holding = (readable ? OP_READ : 0) | (protocol.offered() > 0 ? OFFERED : 0);
    if ((events & ~(OP_READ | OFFERED)) != 0) {
      holding |= sender.hasRoom() || outputShut || closed ? OP_WRITE : 0;
      holding |= !fetching || closed ? FETCHED : 0;
      holding |= !sender.isOffering() || closed ? OFFER_SETTLED : 0;
      holding |= sender.isDelivered() ? DELIVERED : 0;
    }
    return holding & events;
  }

  private boolean arm() {
    armed = true;
    try {
      if (link.completions.arm()) {
        return true;
      }
    } catch (RdmaException | IllegalStateException e) {
      fail(e);
    }
    alarm();
    return false;
  }

  private void alarm() {
    armed = false;
    signal();
    remember();
  }

  private void handle(Completion completion) {
    if (ended) {
      return;
    } else if (!completion.succeeded()) {
      // Messages that arrived in time may come after a failed send, but not after a failed receive.
      if (completion.operation() == Operation.RECEIVE) {
        end(null);
      }
      return;
    }
    switch (completion.operation()) {
      case SEND -> protocol.completed(completion.id());
      case READ -> {
        fetching = false;
        protocol.fetched((int) completion.length());
      }
      default -> receive((int) completion.id(), (int) completion.length());
    }
  }

  private void receive(int buffer, int length) {
    try {
      protocol.received(buffer, length);
    } catch (Violation e) {
      end("the peer broke the Sockets Direct Protocol: " + e.getMessage());
    }
  }
}
