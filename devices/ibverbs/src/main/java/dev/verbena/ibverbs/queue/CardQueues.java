package dev.verbena.ibverbs.queue;

import dev.verbena.core.spi.CapacityClaims;
import dev.verbena.ibverbs.binding.Handle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The completion queues in C behind one of the program's.
 *
 * <p>A card pins 64 bytes for each place, and a layer asks for the capacity of all the peers that
 * it may ever have. So the places are made as queue pairs claim them, in queues that double in
 * size: not every card can resize one. The device's setup lock and this object's monitor guard it.
 */
public final class CardQueues {
  /** The size of the first queue, unless less is asked for. Cards round up to a power of two. */
  private static final int FIRST_SIZE = 4096;

  private record Part(Handle handle, CapacityClaims claims) {}

  /** The places of one work queue in one queue in C, until they are given back. */
  public final class Claim implements AutoCloseable {
    private final Part part;
    private final Object workQueue;

    private Claim(Part part, Object workQueue, int depth) {
      this.part = part;
      this.workQueue = workQueue;
      part.claims.take(workQueue, depth);
    }

    public Handle handle() {
      return part.handle;
    }

    @Override
    public void close() {
      synchronized (CardQueues.this) {
        part.claims.giveBack(workQueue);
      }
    }
  }

  private final int capacity;
  private final int spare;
  private final IntFunction<Handle> factory;
  private final List<Part> parts = new ArrayList<>();

  /**
   * Makes the first queue.
   *
   * @param spare the places that each queue has beyond those that can be claimed
   * @param factory makes a queue of a size
   */
  CardQueues(int capacity, int spare, IntFunction<Handle> factory) {
    this.capacity = capacity;
    this.spare = spare;
    this.factory = factory;
    add(1);
  }

  /** Claims places for a work queue, where there is room for {@code alongside} of another's too. */
  public synchronized Claim claim(Object workQueue, int depth, Object other, int alongside) {
    for (Part part : parts) {
      long needed =
          (part.claims.isClaimedBy(workQueue) ? 0L : depth)
              + (part.claims.isClaimedBy(other) ? 0 : alongside);
      if (needed <= part.claims.room()) {
        return new Claim(part, workQueue, depth);
      }
    }
    return new Claim(add(depth + alongside), workQueue, depth);
  }

  /** Claims the room that was left beside another claim, so that the two keep their order. */
  public synchronized Claim claimBeside(Claim first, Object workQueue, int depth) {
    return new Claim(first.part, workQueue, depth);
  }

  synchronized List<Handle> handles() {
    return parts.stream().map(Part::handle).toList();
  }

  private Part add(int least) {
    // mlx5 adds a place of its own before it rounds.
    long usual = ((long) FIRST_SIZE << Math.min(parts.size(), 16)) - spare - 1;
    int size = (int) Math.max(least, Math.min(usual, capacity));
    Part part = new Part(factory.apply(size + spare), new CapacityClaims(size));
    parts.add(part);
    return part;
  }
}
