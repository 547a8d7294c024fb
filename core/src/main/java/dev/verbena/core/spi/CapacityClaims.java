package dev.verbena.core.spi;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.util.HashMap;
import java.util.Map;

/**
 * Shares out a completion queue's capacity among work queues, so that it cannot overflow. A shared
 * receive queue counts once, however many connections bring it. Needs the setup lock.
 */
public final class CapacityClaims {
  private record Claim(int depth, int users) {}

  private final int capacity;
  private final Map<Object, Claim> claims = new HashMap<>();
  private long claimed;

  public CapacityClaims(int capacity) {
    this.capacity = capacity;
  }

  public void take(Object workQueue, int depth) {
    Claim claim = claims.get(workQueue);
    if (claim == null) {
      if (claimed + depth > capacity) {
        throw new RdmaException(
            Reason.LIMIT_EXCEEDED,
            "The completion queue holds %d, of which %d are spoken for, and a queue needs %d more"
                .formatted(capacity, claimed, depth),
            "Make it as large as the send and receive depths of all its connections together.");
      }
      claimed += depth;
    }
    claims.put(workQueue, new Claim(depth, claim == null ? 1 : claim.users + 1));
  }

  public void giveBack(Object workQueue) {
    Claim claim = claims.remove(workQueue);
    if (claim != null && claim.users > 1) {
      claims.put(workQueue, new Claim(claim.depth, claim.users - 1));
    } else if (claim != null) {
      claimed -= claim.depth;
    }
  }

  /** Returns how much of the capacity no queue has claimed. */
  public long room() {
    return capacity - claimed;
  }

  public boolean isClaimedBy(Object workQueue) {
    return claims.containsKey(workQueue);
  }
}
