package dev.verbena.dat.provider;

import dev.verbena.core.RdmaException;
import dev.verbena.dat.DatException;
import dev.verbena.dat.Handle;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An object in the graph of who uses whom, which gives both ways of freeing. */
abstract class Node implements Handle {
  /** The adapter's lock. */
  final Object lock;

  private final Kind kind;
  private final Set<Node> users = new LinkedHashSet<>();
  private final List<Node> used = new ArrayList<>();
  private volatile boolean closed;
  private volatile @Nullable Object context;

  Node(Kind kind, Object lock) {
    this.kind = kind;
    this.lock = lock;
  }

  /** Frees what it holds. Called once, under the lock, after its users have gone. */
  abstract void release();

  /** Called for each user when this object closes. Most cannot go on without it. */
  void lose(Node other) {
    close();
  }

  @Override
  public final void attach(@Nullable Object context) {
    this.context = context;
  }

  @Override
  public final @Nullable Object attachment() {
    return context;
  }

  @Override
  public void free() {
    synchronized (lock) {
      checkUnused();
      close();
    }
  }

  @Override
  public void close() {
    destroy();
  }

  @Override
  public String toString() {
    return "DAT " + kind.noun;
  }

  final void destroy() {
    synchronized (lock) {
      if (closed) {
        return;
      }
      closed = true;
      // Endpoints go first, so that their transfers are flushed and do not fail on a lost region.
      List<Node> order = new ArrayList<>(users).reversed();
      order.stream().filter(EndpointImpl.class::isInstance).forEach(Node::close);
      order.forEach(user -> user.lose(this));
      List.copyOf(used).forEach(this::stopUsing);
      release();
    }
  }

  final boolean isClosed() {
    return closed;
  }

  final void checkOpen() {
    if (closed) {
      throw new DatException(
          DatException.Type.INVALID_HANDLE,
          kind.invalid,
          "The " + kind.noun + " has been freed",
          "Keep it, and what it was made from, open for as long as it is used.");
    }
  }

  final void checkUnused() {
    if (!users.isEmpty()) {
      throw new DatException(
          DatException.Type.INVALID_STATE,
          kind.inUse,
          "The %s is still used by: %s"
              .formatted(
                  kind.noun,
                  users.stream()
                      .map(user -> user.kind.noun)
                      .distinct()
                      .collect(Collectors.joining(", "))),
          "Free those first, or call close, which frees them too.");
    }
  }

  /** Makes an object that uses this one. */
  final <T extends Node> T make(Supplier<T> factory) {
    synchronized (lock) {
      checkOpen();
      T made;
      try {
        made = factory.get();
      } catch (RdmaException | IllegalArgumentException e) {
        throw Errors.translate(e);
      }
      made.use(this);
      return made;
    }
  }

  final void use(Node other) {
    if (other.users.add(this)) {
      used.add(other);
    }
  }

  final void stopUsing(Node other) {
    other.users.remove(this);
    used.remove(other);
  }

  final <T extends Node> List<T> users(Class<T> type) {
    return users.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** Casts an object that the program passed in, checking that it is open and of this adapter. */
  final <T extends Node> T sibling(Class<T> type, Handle handle) {
    T node = type.cast(handle);
    Node other = node;
    if (other.lock != lock) {
      throw new DatException(
          DatException.Type.INVALID_HANDLE,
          other.kind.invalid,
          "The " + other.kind.noun + " belongs to another adapter",
          "Use objects of one adapter together.");
    }
    other.checkOpen();
    return node;
  }
}
