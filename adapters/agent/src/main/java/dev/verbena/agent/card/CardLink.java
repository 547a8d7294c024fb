package dev.verbena.agent.card;

import dev.verbena.agent.ring.Ring;
import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Work;
import dev.verbena.runtime.Backoff;
import java.lang.foreign.Arena;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The RDMA connection of one socket, and the memory that its peer may read and write. Both ends lay
 * that out alike, and it is in a domain of its own.
 *
 * <p>An exchange is some {@link #write}s and then one {@link #read}, under this monitor. When the
 * read has completed, the writes have landed. The peer's processor takes no part.
 */
final class CardLink implements AutoCloseable {
  /** Room for three records. All of it stays pinned. */
  static final int DATA_BYTES = 3 * Ring.MOST_BYTES;

  static final int INBOUND = 0;

  /** The writer's copy of the control page that is at the peer's {@link #INBOUND}. */
  static final int OUTBOUND = Ring.CONTROL_BYTES;

  static final int INBOUND_DATA = OUTBOUND + Ring.CONTROL_BYTES;

  /** A record's data, until it has landed. */
  static final int OUTBOUND_DATA = INBOUND_DATA + DATA_BYTES;

  static final int BYTES = OUTBOUND_DATA + Ring.MOST_BYTES;

  /** A card gives up after 8 timeouts, each rounded up. This is for those that leave it to TCP. */
  private static final int MOST_ACK_TIMEOUTS = 32;

  private static final int SEND_DEPTH = 8;

  final Domain domain;
  final Region region;
  final long address;

  /** iWARP may place two writes in either order. It is the transport with no immediate data. */
  final boolean placesInOrder;

  private final Arena arena = Arena.ofShared();
  private final Answer answer = new Answer();
  private @Nullable Connection connection;
  private RemoteRegion peer;
  private long timeoutNs;
  private volatile @Nullable String failure;

  CardLink(Device device) {
    placesInOrder = device.supports(Capability.IMMEDIATE_DATA);
    domain = device.newDomain();
    try {
      region =
          domain.register(arena.allocate(BYTES, 4096), Access.REMOTE_READ, Access.REMOTE_WRITE);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    address = region.memory().address();
    peer = region.remote();
  }

  /** Returns the options for a connection that may become this link's. */
  ConnectionOptions options() {
    return ConnectionOptions.defaults().domain(domain).sendDepth(SEND_DEPTH).receiveDepth(1);
  }

  synchronized void start(Connection connection, RemoteRegion peer) {
    this.connection = connection;
    this.peer = peer;
    timeoutNs = MOST_ACK_TIMEOUTS * connection.options().ackTimeout().toNanos();
  }

  boolean isUp() {
    Connection current = connection;
    return failure == null && current != null && current.state() == Connection.State.CONNECTED;
  }

  /** Returns why an exchange has failed. */
  String failure() {
    return String.valueOf(failure);
  }

  /** Queues a write from this end's memory to the peer's. */
  void write(int from, int to, int length) {
    try {
      if (failure == null && !work(from, length).unsignalled().batched().write(peer, to)) {
        fail("its send queue is full");
      }
    } catch (RdmaException | IllegalStateException e) {
      fail(e.getMessage());
    }
  }

  /** Reads from the peer's memory, and returns whether that and the writes before it are done. */
  boolean read(int from, int to, int length) {
    try {
      answer.came = false;
      if (failure == null && !work(to, length).read(peer, from)) {
        fail("its send queue is full");
      } else if (!Backoff.await(answer, timeoutNs)) {
        fail("the peer's card did not answer");
      }
    } catch (RdmaException | IllegalStateException e) {
      fail(e.getMessage());
    }
    return failure == null;
  }

  private Work work(int offset, int length) {
    return connection().work(0).data(region, offset, length);
  }

  private Connection connection() {
    return Objects.requireNonNull(connection, "The link has not started");
  }

  /** Disconnects too, so that a peer that counts on this end's sleep being announced stops. */
  private void fail(@Nullable String cause) {
    if (failure == null) {
      failure = String.valueOf(cause);
      connection().disconnect();
    }
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
    }
    domain.close();
    arena.close();
  }

  private final class Answer implements BooleanSupplier, Consumer<Completion> {
    boolean came;

    @Override
    public boolean getAsBoolean() {
      if (failure == null) {
        connection().completions().poll(this);
      }
      return came || failure != null;
    }

    @Override
    public void accept(Completion completion) {
      completion.check();
      came = true;
    }
  }
}
