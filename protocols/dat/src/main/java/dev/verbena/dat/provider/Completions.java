package dev.verbena.dat.provider;

import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.Device;
import dev.verbena.core.Limit;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DtoType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A dispatcher's completion queues. The verbs size a queue for its connections and DAT does not, so
 * another is added when a connection would not fit. Most dispatchers have one.
 */
final class Completions implements Consumer<Completion> {
  private static final int FIRST_CAPACITY = 4096;

  /** A queue and who has room in it. A shared receive queue counts once. */
  private static final class Share {
    final Device device;
    final CompletionQueue queue;
    final Map<Object, Integer> users = new HashMap<>();
    int free;

    Share(Device device, CompletionQueue queue) {
      this.device = device;
      this.queue = queue;
      free = queue.capacity();
    }
  }

  private final Runnable onReady;

  // Guarded by the adapter's lock.
  private final List<Share> shares = new ArrayList<>();
  private volatile CompletionQueue[] queues = {};

  // Guarded by the dispatcher's lock.
  private EventSlot target = new EventSlot();
  private boolean filled;
  private int turn;

  Completions(Runnable onReady) {
    this.onReady = onReady;
  }

  /** Returns a queue with room for a work queue, and adds to the list what gives the room back. */
  CompletionQueue reserve(Device device, Object user, int depth, List<Runnable> giveBack) {
    Share share =
        shares.stream()
            .filter(
                each ->
                    each.device == device && (each.free >= depth || each.users.containsKey(user)))
            .findFirst()
            .orElseGet(() -> add(device, depth));
    if (share.users.merge(user, 1, Integer::sum) == 1) {
      share.free -= depth;
    }
    giveBack.add(
        () -> {
          if (share.users.computeIfPresent(user, (_, count) -> count == 1 ? null : count - 1)
              == null) {
            share.free += depth;
          }
        });
    return share.queue;
  }

  /** Returns how many completions can be waiting. */
  long capacity() {
    long capacity = 0;
    for (CompletionQueue queue : queues) {
      capacity += queue.capacity();
    }
    return capacity;
  }

  boolean poll(EventSlot into) {
    CompletionQueue[] all = queues;
    if (target != into) {
      target = into;
    }
    if (all.length == 1) {
      return poll(all[0]);
    }
    for (int left = all.length; left > 0; left--) {
      turn = (turn + 1) % all.length;
      if (poll(all[turn])) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether it is safe to sleep. */
  boolean arm(boolean solicitedOnly) {
    for (CompletionQueue queue : queues) {
      if (!(solicitedOnly ? queue.armSolicited() : queue.arm())) {
        return false;
      }
    }
    return true;
  }

  void close() {
    shares.forEach(share -> share.queue.close());
  }

  @Override
  public void accept(Completion completion) {
    Link link = (Link) Objects.requireNonNull(completion.queuePair().attachment());
    DtoType type =
        switch (completion.operation()) {
          case RECEIVE, RECEIVE_WRITE -> DtoType.RECEIVE;
          case SEND -> DtoType.SEND;
          case WRITE -> DtoType.RDMA_WRITE;
          case READ -> DtoType.RDMA_READ;
          case COMPARE_AND_SWAP -> DtoType.COMPARE_AND_SWAP;
          case FETCH_AND_ADD -> DtoType.FETCH_AND_ADD;
        };
    filled = type != DtoType.RDMA_WRITE || !link.requests.isMarker(completion.id());
    if (!completion.succeeded()) {
      fail(completion, link, type);
      return;
    }
    if (!link.announced && link.connection.state() != Connection.State.CONNECTING) {
      link.endpoint.established(link);
    }
    int immediate = 0;
    if (type != DtoType.RECEIVE) {
      type = link.requests.succeeded() ? DtoType.RDMA_WRITE_IMMEDIATE : type;
    } else if (completion.hasImmediate() && link.endpoint.wiring.zone().adapter.extended) {
      type = DtoType.RECEIVE_IMMEDIATE;
      immediate = Wire.immediate(completion.immediate());
    }
    if (filled) {
      target.set(link.endpoint, type, completion.id(), completion.length(), immediate);
    }
  }

  private boolean poll(CompletionQueue queue) {
    while (queue.poll(1, this) != 0) {
      if (filled) {
        return true;
      }
    }
    return false;
  }

  private void fail(Completion completion, Link link, DtoType type) {
    if (type != DtoType.RECEIVE) {
      link.requests.failed();
    }
    if (filled) {
      DatException failure = Errors.translate(completion.failure().orElseThrow());
      target.set(
          Notice.failed(
              link.endpoint, completion.id(), type, Errors.status(completion.status()), failure));
    }
  }

  private Share add(Device device, int depth) {
    long wanted = Math.max(Math.max(FIRST_CAPACITY, 2L * depth), 4 * capacity());
    Share share =
        new Share(
            device,
            device.newCompletionQueue(
                (int) Math.min(wanted, device.limit(Limit.COMPLETION_QUEUE_CAPACITY))));
    share.queue.onReady(onReady);
    shares.add(share);
    queues = shares.stream().map(each -> each.queue).toArray(CompletionQueue[]::new);
    // A sleeper has not armed the new queue.
    onReady.run();
    return share;
  }
}
