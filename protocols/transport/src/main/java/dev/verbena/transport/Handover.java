package dev.verbena.transport;

import dev.verbena.runtime.Rings;
import dev.verbena.transport.errors.Errors;
import dev.verbena.transport.poll.TransportPoller;

/**
 * Carries other threads' operations to the polling thread, in order. Only that thread touches a
 * connection, so callbacks start operations with no lock.
 */
final class Handover implements Runnable {
  private final Link link;
  private final TransportPoller poller;
  private Op[] waiting = new Op[0];
  private int count;
  private boolean scheduled;
  private boolean closed;
  private volatile boolean any;

  Handover(Link link, TransportPoller poller) {
    this.link = link;
    this.poller = poller;
  }

  /** Returns false if the operation's queue is full. */
  synchronized boolean offer(
      int kind,
      Data data,
      long address,
      int key,
      OnSuccess<Data> onSuccess,
      OnError<Data> onError) {
    if (closed) {
      throw Errors.here(link.whyEnded());
    }
    OpQueue queue = link.queue(kind);
    // The size is read first: an operation joins the undelivered before it leaves the queue.
    if (queue.size() + queue.undelivered.get() + queue.handedOver >= queue.depth) {
      return false;
    }
    if (count == waiting.length) {
      waiting = Rings.grow(waiting, 0, Op::new);
    }
    waiting[count++].set(kind, data, address, key, onSuccess, onError);
    queue.handedOver++;
    any = true;
    if (!scheduled) {
      scheduled = poller.execute(this);
    }
    return true;
  }

  boolean hasAny() {
    return any;
  }

  /** Moves what is waiting to the link's queues. */
  synchronized void collect() {
    for (int i = 0; i < count; i++) {
      OpQueue queue = link.queue(waiting[i].kind);
      queue.add().set(waiting[i]);
      queue.handedOver--;
    }
    count = 0;
    any = false;
  }

  /** Collects for the last time. */
  synchronized void close() {
    closed = true;
    collect();
  }

  @Override
  public void run() {
    synchronized (this) {
      scheduled = false;
    }
    link.catchUp();
  }
}
