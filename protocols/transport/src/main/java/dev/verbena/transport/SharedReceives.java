package dev.verbena.transport;

import dev.verbena.core.Completion;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.ReceiveWork;
import dev.verbena.core.SharedReceiveQueue;
import dev.verbena.transport.errors.Errors;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Receives for many peers, so that memory grows with the traffic and not with their number. Each
 * device that they are used on has a set of buffers. See {@link Peer#receiveFrom}.
 */
public final class SharedReceives implements AutoCloseable {
  /** The room that a completion queue keeps for shared receives. */
  static final int MOST = 1 << 16;

  private final DeviceContexts contexts;
  private final int count;
  private final long size;
  private final OnSuccess<? super Buffer> onMessage;
  private final Map<DeviceContext, OnDevice> devices = new HashMap<>();
  private volatile boolean closed;

  SharedReceives(
      DeviceContexts contexts, int count, long size, OnSuccess<? super Buffer> onMessage) {
    if (count < 1 || count > MOST || size < 1) {
      throw new IllegalArgumentException(
          "There must be 1 to %d receives of at least a byte, not %d of %d"
              .formatted(MOST, count, size));
    }
    this.contexts = contexts;
    this.count = count;
    this.size = size;
    this.onMessage = Objects.requireNonNull(onMessage);
  }

  /** Disconnects the peers that use it, and frees the buffers. */
  @Override
  public synchronized void close() {
    closed = true;
    for (OnDevice device : devices.values()) {
      device.queue.close();
      device.pool.close();
    }
  }

  void checkOwner(DeviceContexts owner) {
    if (owner != contexts) {
      throw new IllegalArgumentException("The receives belong to another transport than the peer");
    }
  }

  synchronized OnDevice on(DeviceContext context) {
    if (closed) {
      throw Errors.closed("set of shared receives");
    }
    return devices.computeIfAbsent(context, OnDevice::new);
  }

  /** One device's shared queue. Once it is in use, only the polling thread posts to it. */
  final class OnDevice {
    private final DeviceContext context;
    private final SharedReceiveQueue queue;
    private final BufferPool pool;
    private final Slot[] slots = new Slot[count];
    private final long stride;
    private final Runnable postRunLater = this::postRunLater;

    // Buffers come back in the order of their slots, so a run of them is posted as one burst.
    private int runStart;
    private int runLength;
    private boolean postIsDue;

    private OnDevice(DeviceContext context) {
      this.context = context;
      queue = context.domain.domain.newSharedReceiveQueue(count, 1);
      pool = new BufferPool(contexts, count, size);
      Arrays.setAll(slots, Slot::new);
      stride = count > 1 ? slots[1].buffer.offset - slots[0].buffer.offset : 0;
      runLength = count;
      postRun();
    }

    SharedReceiveQueue queue() {
      return queue;
    }

    /** The peer is null if its end has been announced. */
    void completed(Completion completion, @Nullable Peer peer) {
      Slot slot = slots[(int) (completion.id() - Link.FIRST_SHARED)];
      if (peer == null || !completion.succeeded() || completion.operation() != Operation.RECEIVE) {
        slot.giveBack();
        return;
      }
      if (slot.from != peer) {
        slot.from = peer;
      }
      slot.buffer.filled(completion.length());
      peer.link.callbacks.execute(slot);
    }

    private void postRunLater() {
      postIsDue = false;
      postRun();
    }

    private void postRun() {
      int length = runLength;
      runLength = 0;
      if (length == 0 || closed) {
        return;
      }
      Buffer first = slots[runStart].buffer;
      try {
        ReceiveWork work = queue.receiveWork(Link.FIRST_SHARED + runStart);
        work.data(first.backing.on(context.domain), first.offset, size);
        if (work.postBurst(length, stride) < length) {
          throw new IllegalStateException("The receive queue is full");
        }
      } catch (RdmaException e) {
        if (!closed) {
          throw e;
        }
      }
    }

    /** A buffer, and the task that hands it to the program and posts it again. */
    private final class Slot implements Runnable {
      final Buffer buffer = Objects.requireNonNull(pool.poll()).slice(0, size);
      @Nullable Peer from;
      private final Runnable repost = this::giveBack;
      private final int index;

      Slot(int index) {
        this.index = index;
      }

      @Override
      public void run() {
        try {
          onMessage.succeeded(Objects.requireNonNull(from), buffer);
        } finally {
          if (contexts.poller.shared.isRunner()) {
            giveBack();
          } else {
            contexts.poller.execute(repost);
          }
        }
      }

      void giveBack() {
        if (runLength == 0 || index != runStart + runLength) {
          postRun();
          runStart = index;
        }
        // Most of the buffers are to stay posted.
        if (++runLength > count / 8) {
          postRun();
        } else if (!postIsDue) {
          postIsDue = contexts.poller.execute(postRunLater);
        }
      }
    }
  }
}
