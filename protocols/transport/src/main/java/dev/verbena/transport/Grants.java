package dev.verbena.transport;

import dev.verbena.core.Connection;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Window;
import dev.verbena.transport.errors.Errors;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The keys that {@link Peer#locate} has made. Each opens one buffer to one peer, until the buffer
 * is closed or the connection ends.
 */
final class Grants {
  private record Range(Buffer whole, long offset, long length, Connection connection) {}

  private record Grant(RemoteRegion remote, Runnable end) {}

  private final Map<Range, Grant> grants = new HashMap<>();

  /** By buffer and by connection, which are both compared by identity. */
  private final Map<Object, Set<Range>> byOwner = new HashMap<>();

  synchronized RemoteBuffer open(Buffer buffer, QueuePairBinding to) {
    Memory memory = buffer.backing;
    buffer.whole.granted = true;
    if (buffer.whole.returned) {
      throw Errors.closed("buffer");
    } else if (memory.remoteAccess.length == 0 || buffer.capacity() == 0) {
      RemoteRegion shut = memory.on(to.domain()).remote();
      return new RemoteBuffer(shut.address() + buffer.offset, shut.key(), buffer.length());
    }
    Range range = new Range(buffer.whole, buffer.offset, buffer.capacity(), to.connection());
    Grant grant = grants.get(range);
    if (grant == null) {
      grant = make(buffer, to);
      grants.put(range, grant);
      byOwner.computeIfAbsent(range.whole, _ -> new HashSet<>()).add(range);
      byOwner.computeIfAbsent(range.connection, _ -> new HashSet<>()).add(range);
    }
    return new RemoteBuffer(grant.remote.address(), grant.remote.key(), buffer.length());
  }

  /** Ends the grants of a whole buffer, or of a connection. */
  synchronized void endAll(Object owner) {
    for (Range range : List.copyOf(byOwner.getOrDefault(owner, Set.of()))) {
      forget(range.whole, range);
      forget(range.connection, range);
      Objects.requireNonNull(grants.remove(range)).end.run();
    }
  }

  private void forget(Object owner, Range range) {
    Set<Range> ranges = Objects.requireNonNull(byOwner.get(owner));
    if (ranges.remove(range) && ranges.isEmpty()) {
      byOwner.remove(owner);
    }
  }

  private static Grant make(Buffer buffer, QueuePairBinding to) {
    Memory memory = buffer.backing;
    if (!to.context().hasWindows) {
      Region region = to.domain().domain.register(buffer.memory(), memory.remoteAccess);
      return new Grant(region.remote(), region::close);
    }
    Window window =
        to.connection()
            .bind(memory.on(to.domain()), buffer.offset, buffer.capacity(), memory.remoteAccess);
    return new Grant(window.remote(), window::close);
  }
}
