package dev.verbena.ibverbs.queue;

import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_CQ_ERR;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractCompletionQueue;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.ProviderOps;
import dev.verbena.ibverbs.binding.Structs.IbvWc;
import dev.verbena.ibverbs.card.Card;
import dev.verbena.ibverbs.qp.QueuePair;
import dev.verbena.runtime.QueuePairTable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A completion queue in C. Whoever holds its lock takes completions from the card and files them
 * with their queue pairs' records; only the polling thread takes them on from there.
 */
public final class IbverbsCompletionQueue extends AbstractCompletionQueue {
  private static final int CHUNK = CompletionBatch.CAPACITY;

  private final IbverbsDevice device;
  private final ProviderOps ops;
  private final CardQueues parts;
  private final int number;
  private final int vector;
  private final QueueLock lock = new QueueLock();
  private final MemorySegment chunk = Arena.ofAuto().allocate((long) CHUNK * IbvWc.SIZE, 64);
  private final long chunkAddress = chunk.address();
  private final QueuePairTable<QueuePair> queuePairs = new QueuePairTable<>();
  private final Semaphore sparePlaces = new Semaphore(Card.SPARE_PLACES);

  /** The addresses of the queues in C; none once it is closed. */
  private long[] cqs = {};

  /** The index of the one that the next poll starts with. */
  private int turn;

  private boolean everArmed;
  private boolean armedForSolicited;

  // The backlog: the sources that hold completions which no poll has taken yet.
  private @Nullable CompletionStore first;
  private @Nullable CompletionStore last;

  public IbverbsCompletionQueue(IbverbsDevice device, int capacity, int vector) {
    super(device, capacity);
    this.device = device;
    this.vector = vector;
    ops = device.card().ops();
    number = device.events().add(this);
    try {
      parts = new CardQueues(capacity, Card.SPARE_PLACES, this::addPart);
    } catch (RuntimeException e) {
      device.events().remove(number);
      throw e;
    }
  }

  public CardQueues parts() {
    return parts;
  }

  /** Returns the places that the queue has, beyond its capacity, for binds and probes. */
  public Semaphore sparePlaces() {
    return sparePlaces;
  }

  public void attach(QueuePair queuePair) {
    guarded(() -> queuePairs.put(queuePair.number(), queuePair));
  }

  /** Forgets a destroyed queue pair, but not what one of its sources has left to poll. */
  public void detach(QueuePair queuePair, CompletionStore source) {
    guarded(
        () -> {
          queuePairs.remove(queuePair.number(), queuePair);
          source.abandon();
          enlist(source);
        });
  }

  /** As {@link WorkRequestTracker#withhold}. */
  void withhold(WorkRequestTracker tracker, Status status) {
    lock.lock();
    try {
      tracker.withhold(status);
      enlist(tracker);
    } finally {
      lock.unlock();
    }
  }

  /** Wakes the poller if a source has something for it. The caller must hold no lock. */
  public void wakeFor(CompletionStore source) {
    lock.lock();
    boolean due = source.hasUndelivered();
    lock.unlock();
    if (due) {
      ready();
    }
  }

  /** Files all that the card has now, for a later poll. Any thread may call it. */
  public void collect() {
    int part = 0;
    while (collect(part)) {
      part++;
    }
  }

  /** Returns false if there is no such queue in C. */
  private boolean collect(int part) {
    // Other connections may keep the queue busy for ever, but it never holds more than this.
    for (int left = capacity() + Card.SPARE_PLACES, taken = CHUNK;
        left > 0 && taken == CHUNK;
        left -= taken) {
      lock.lock();
      try {
        if (part >= cqs.length) {
          return false;
        }
        taken = take(cqs[part], null);
      } finally {
        lock.unlock();
      }
    }
    return true;
  }

  @Override
  protected void fill(CompletionBatch batch) {
    lock.lock();
    try {
      if (first != null) {
        deliverBacklog(batch);
      }
      for (int left = cqs.length; left > 0 && batch.room() == CompletionBatch.CAPACITY; left--) {
        long cq = cqs[turn];
        turn = turn + 1 == cqs.length ? 0 : turn + 1;
        boolean more = true;
        while (more && batch.room() == CompletionBatch.CAPACITY) {
          more = take(cq, batch) == CHUNK;
        }
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected void requestNotification(boolean solicitedOnly) {
    lock.lock();
    try {
      everArmed = true;
      // Soft-iWARP never wakes a queue that is armed for solicited messages alone.
      armedForSolicited = solicitedOnly && !device.card().isSoftIwarp();
      for (long cq : cqs) {
        // It fails only on a card that is gone, whose connections are then flushed, with a wake-up.
        ops.requestNotification(cq, armedForSolicited);
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected void release() {
    guarded(() -> cqs = new long[0]);
    device.events().remove(number);
    for (Handle handle : parts.handles()) {
      device.events().unsubscribe(handle);
      handle.close();
    }
  }

  private Handle addPart(int size) {
    Handle channel = device.events().completionChannel();
    long cq =
        Call.IBV_CREATE_CQ.pointer(
            device.card().context().address(), size, number, channel.address(), vector);
    if (cq < 0) {
      throw CallFailures.ofQueue("a completion queue for " + size, (int) -cq);
    }
    Handle handle = new Handle(cq, Call.IBV_DESTROY_CQ::attempt, channel);
    device.events().subscribe(handle, this::onCardEvent);
    guarded(
        () -> {
          cqs = Arrays.copyOf(cqs, cqs.length + 1);
          cqs[cqs.length - 1] = cq;
          // A thread may be asleep on the others.
          if (everArmed) {
            ops.requestNotification(cq, armedForSolicited);
          }
        });
    return handle;
  }

  /** Takes a chunk from the card, delivers it if there is a batch, and returns its size. */
  private int take(long cq, @Nullable CompletionBatch batch) {
    int count = ops.poll(cq, CHUNK, chunkAddress);
    if (count == 1) {
      // A loop's set-up costs as much as a completion.
      file(chunkAddress, batch);
    } else {
      for (int i = 0; i < count; i++) {
        file(chunkAddress + (long) i * IbvWc.SIZE, batch);
      }
    }
    return count;
  }

  private void file(long completion, @Nullable CompletionBatch batch) {
    QueuePair queuePair = queuePairs.get(Memory.getInt(completion + IbvWc.QP_NUM));
    if (queuePair == null) {
      return;
    }
    long workId = Memory.getLong(completion + IbvWc.WR_ID);
    long position = WorkId.position(workId);
    CompletionStore source = queuePair.sourceOf(workId);
    if (batch == null || !source.pass(position, completion, batch)) {
      source.complete(position, completion);
      if (batch == null || !source.deliver(batch)) {
        enlist(source);
      }
    }
  }

  /** Gives each source one turn. Those with more go to the back, so that none is starved. */
  private void deliverBacklog(CompletionBatch batch) {
    CompletionStore end = last;
    CompletionStore source;
    while ((source = first) != null && batch.room() != 0) {
      first = source.next;
      last = first == null ? null : last;
      source.next = null;
      source.listed = false;
      if (!source.deliver(batch)) {
        enlist(source);
      }
      if (source == end) {
        return;
      }
    }
  }

  private void enlist(CompletionStore source) {
    if (!source.listed && source.hasUndelivered()) {
      source.listed = true;
      if (last == null) {
        first = source;
      } else {
        last.next = source;
      }
      last = source;
    }
  }

  private void onCardEvent(int type) {
    if (type == IBV_EVENT_CQ_ERR) {
      RdmaException cause =
          new RdmaException(
              Reason.SYSTEM_ERROR,
              "The card stopped a completion queue",
              Status.DEVICE_ERROR.remedy());
      device
          .monitor()
          .forEach(
              owner -> {
                if (owner.user().sendCompletions() == this
                    || owner.user().receiveCompletions() == this) {
                  owner.end(cause);
                }
              });
    }
  }

  private void guarded(Runnable step) {
    lock.lock();
    try {
      step.run();
    } finally {
      lock.unlock();
    }
  }
}
