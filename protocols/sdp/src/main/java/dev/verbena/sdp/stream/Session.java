package dev.verbena.sdp.stream;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import dev.verbena.core.Completion;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.support.CompletionSource;
import dev.verbena.runtime.Backoff;
import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.SharedPoller;
import dev.verbena.runtime.Timer;
import dev.verbena.runtime.Workers;
import dev.verbena.sdp.protocol.Hello;
import dev.verbena.sdp.protocol.Protocol;
import dev.verbena.sdp.protocol.Sender;
import dev.verbena.sdp.protocol.Violation;
import java.net.SocketException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The protocol on a link, behind a lock whose holders never wait. A thread that waits for it takes
 * its completions, and the event loop does when none has come for a while. A device's failure never
 * escapes: it ends the session.
 */
final class Session extends Pollable implements Link.Allocator {
  // Events besides OP_READ and OP_WRITE. All of them hold once the connection has ended.
  static final int OFFERED = 1 << 8;
  static final int FETCHED = 1 << 9;
  static final int OFFER_SETTLED = 1 << 10;
  static final int DELIVERED = 1 << 11;
  static final int MAY_EXIT = 1 << 12;

  /** A direction that is idle from one check to the next gives back its added buffers. */
  private static final long IDLE_CHECK_NS = 2_000_000_000L;

  final Link link;
  final Protocol protocol;
  final Sender sender;

  /** Held for the whole of a blocking read, which may want to fetch what the peer offers. */
  final ReentrantLock reading = new ReentrantLock();

  volatile boolean ofChannel;

  private final ReentrantLock lock = new ReentrantLock();
  private final Source source = new Source();
  private final SharedPoller poller = new SharedPoller(source);
  private final Condition readable = new Condition(OP_READ);
  private final Condition readableOrOffered = new Condition(OP_READ | OFFERED);
  private final Condition writable = new Condition(OP_WRITE);
  private final Runnable onWork = this::signal;

  private final Timer idleCheck = new Timer(EventLoop.shared(), this::checkIdle);

  // Guarded by the lock.
  boolean inputShut;
  boolean outputShut;
  boolean closed;
  boolean ended;
  boolean fetching;

  /** Whether the JVM is exiting, and whether what was written before that is still here. */
  boolean exiting;

  boolean exitWaits;
  @Nullable Timer closeTimer;

  private @Nullable String trouble;

  Session(Link link, Hello peer) {
    this.link = link;
    protocol = new Protocol(link.memory, link.layout, link, peer);
    sender = protocol.sender();
    link.allocateWith(this);
    source.add(link.completions, source);
  }

  /** Hands the session to the event loop, whenever no thread attends to it. */
  void start() {
    poller.start();
  }

  /** Says that the program will not come back, so the event loop takes over now. */
  void abandon() {
    poller.abandon();
  }

  void enter() {
    Backoff.lock(lock);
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
    poller.poll();
    return holding(events);
  }

  @Override
  public boolean rest(int events) {
    return poller.rest(onWork) && holding(events) == 0;
  }

  /**
   * An interrupt should close a channel. But a thread has one such hook, and a sleep on the device
   * takes its place, so the wait must end by itself.
   */
  @Override
  boolean endsAtInterrupt(int events) {
    return super.endsAtInterrupt(events) || (ofChannel && (events & (DELIVERED | MAY_EXIT)) == 0);
  }

  @Override
  boolean awaitInterruptibly(int events, long timeoutNs) throws InterruptedException {
    Condition condition =
        switch (events) {
          case OP_READ -> readable;
          case OP_READ | OFFERED -> readableOrOffered;
          case OP_WRITE -> writable;
          default -> new Condition(events);
        };
    return poller.await(changed, condition, timeoutNs);
  }

  @Override
  public void allocateLater(int block, int size) {
    Workers.shared().execute(() -> allocate(block, size));
  }

  /** Gives the protocol a block. The caller does not hold the lock. */
  void allocate(int block, int size) {
    Region region = link.tryAllocate(size);
    change(
        () -> {
          protocol.allocated(block, region == null ? null : link.adopt(block, region));
          idleCheck.fireWithin(IDLE_CHECK_NS);
        });
  }

  /** Takes in what has arrived, unless another thread is doing so. Returns whether it did. */
  boolean pump() {
    return poller.poll();
  }

  /** Declines an offer that no blocking read is there to fetch. */
  void declineIfUnread() {
    if (protocol.offered() > 0 && !reading.isLocked()) {
      change(this::decline);
    }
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
      poller.close();
      idleCheck.cancel();
      if (closed) {
        Closer.free(this);
      }
      signal();
    }
  }

  void fail(RuntimeException e) {
    end(e.getMessage());
  }

  /** Returns whether the peer's JVM has exited normally, having delivered all that it wrote. */
  boolean endedByExit() {
    return ended && protocol.peerMayExit() && trouble == null && !protocol.peerAborted();
  }

  /** Returns TCP's exception for a connection that has ended, with the cause if there is one. */
  SocketException failure(String message) {
    String why =
        trouble != null || protocol.peerAborted()
            ? trouble
            : link.connection.failure().map(RdmaException::getMessage).orElse(null);
    return new SocketException(why == null ? message : message + ": " + why);
  }

  private void checkIdle() {
    change(
        () -> {
          if (protocol.shrinkIfIdle()) {
            idleCheck.fireWithin(IDLE_CHECK_NS);
          }
        });
  }

  /** Input is looked at without the lock: a read checks again, and a signal follows each change. */
  private int holding(int events) {
    if (ended) {
      return events;
    }
    boolean hasInput = protocol.available() > 0 || protocol.peerClosed() || inputShut || closed;
    int holding = (hasInput ? OP_READ : 0) | (protocol.offered() > 0 ? OFFERED : 0);
    if ((events & ~(OP_READ | OFFERED)) != 0) {
      enter();
      try {
        holding |= sender.hasRoom() || outputShut || closed ? OP_WRITE : 0;
        holding |= !fetching || closed ? FETCHED : 0;
        holding |= !sender.isOffering() || closed ? OFFER_SETTLED : 0;
        holding |= sender.isDelivered() ? DELIVERED : 0;
        holding |= exitWaits ? 0 : MAY_EXIT;
      } finally {
        leave();
      }
    }
    return holding & events;
  }

  /** Follows the completions of a poll, and sends what they allow. */
  private void react() {
    if (protocol.isFinished() || protocol.peerAborted()) {
      end(null);
    } else if (closed && protocol.available() > 0) {
      // As in TCP, data for a closed socket is answered with a reset.
      abort();
    } else if (inputShut || (protocol.offered() > 0 && !fetching && !reading.isLocked())) {
      protocol.decline();
    }
    flush();
    if (exitWaits && sender.isDelivered()) {
      exitWaits = false;
    }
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

  private final class Condition implements BooleanSupplier {
    final int events;

    Condition(int events) {
      this.events = events;
    }

    @Override
    public boolean getAsBoolean() {
      return holding(events) != 0;
    }
  }

  private final class Source extends CompletionSource implements Consumer<Completion> {
    Source() {
      super(newSpinPolicy());
    }

    @Override
    public boolean poll() {
      if (!hasCompletions()) {
        return false;
      }
      enter();
      try {
        link.completions.poll(Integer.MAX_VALUE, this);
        if (!ended) {
          react();
        }
      } catch (RdmaException | IllegalStateException e) {
        fail(e);
      } finally {
        leave();
      }
      signal();
      return true;
    }

    @Override
    public void accept(Completion completion) {
      handle(completion);
    }

    @Override
    public boolean isInUse() {
      return lock.isLocked();
    }
  }
}
