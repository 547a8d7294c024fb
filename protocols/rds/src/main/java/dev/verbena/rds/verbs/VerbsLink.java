package dev.verbena.rds.verbs;

import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.Status;
import dev.verbena.core.Work;
import dev.verbena.rds.engine.Assembler;
import dev.verbena.rds.engine.ByteRing;
import dev.verbena.rds.engine.Header;
import dev.verbena.rds.engine.Session;
import dev.verbena.rds.engine.Transfer;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.Remote;
import dev.verbena.rds.node.Wire;
import dev.verbena.runtime.CreditWindow;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One connection on a device: a ring of frames each way, with RDMA operations among those that
 * leave.
 */
final class VerbsLink implements Wire {
  static final int DEPTH = 128;

  private static final int SLOT = Header.FRAGMENT + 64;
  private static final int SIGNAL_EVERY = DEPTH / 4;
  private static final long RECEIVE = -1;
  private static final Header BARE = new Header();

  private final Node node;
  private final Remote remote;
  private final Session session;
  private final Connection connection;
  private final Region region;
  private final ByteBuffer frames;
  private final Assembler assembler;
  private final int[] sizes = new int[DEPTH];
  private @Nullable CompletableFuture<Connection> setup;
  private boolean up;
  private boolean closed;
  private @Nullable RdmaException failure;
  private Status cause = Status.FLUSHED;

  // A request's id is its number, doubled, plus one for an RDMA operation.
  private long posted;
  private long signalled;
  private long finished;
  private boolean held;
  private boolean fenced;
  private boolean draining;
  private long arrived;
  private long taken;

  // Only a device with no retries counts credits. The last is kept for giving some back.
  private boolean countsCredits;
  private final CreditWindow credits = new CreditWindow(0, DEPTH);

  VerbsLink(Node node, Remote remote, Connection connection) {
    this.node = node;
    this.remote = remote;
    this.connection = connection;
    session = remote.session();
    assembler = new Assembler(session);
    region = connection.domain().allocate(2L * DEPTH * SLOT);
    frames = region.memory().asByteBuffer();
    connection.attach(this);
    for (int i = 0; i < DEPTH; i++) {
      postReceive(i);
    }
  }

  void connect(InetSocketAddress address) {
    follow(connection.connectAsync(address));
  }

  void accept(ConnectionRequest request) {
    follow(connection.acceptAsync(request));
  }

  @Override
  public void tick() {
    if (setup != null && setup.isDone()) {
      finishSetup(setup);
    }
    takeArrivals();
  }

  @Override
  public int write(Header header, ByteRing ring, long position, int offset) {
    if (isFull() || (countsCredits && credits.available() < 2)) {
      return FULL;
    }
    int length = Math.min(Header.FRAGMENT, header.length() - offset);
    ring.copyTo(position + offset, frames, sendSlot() + Header.BYTES, length);
    send(header, length, offset + length == header.length());
    return length;
  }

  @Override
  public boolean start(Transfer transfer) {
    if (isFull()) {
      return false;
    }
    signalled = ++posted;
    held = true;
    Work work =
        connection
            .work(2 * posted + 1)
            .data(Objects.requireNonNull(transfer.local), transfer.localOffset, transfer.length)
            .batched();
    long address = transfer.address();
    return switch (Objects.requireNonNull(transfer.operation)) {
      case READ -> work.read(address, transfer.key());
      case WRITE -> work.write(address, transfer.key());
      case FETCH_AND_ADD -> work.fetchAndAdd(address, transfer.key(), transfer.operand);
      default -> work.compareAndSwap(address, transfer.key(), transfer.expected, transfer.operand);
    };
  }

  @Override
  public void fence() {
    fenced = true;
  }

  @Override
  public void flush() {
    if (countsCredits && credits.owed() >= DEPTH / 2 && credits.available() > 0 && !isFull()) {
      boolean fenceDue = fenced;
      send(BARE, 0, true);
      fenced = fenceDue;
    }
    if (held) {
      held = false;
      connection.submit();
    }
  }

  @Override
  public boolean carriesAcknowledgements() {
    return true;
  }

  @Override
  public boolean drain() {
    draining = true;
    return finished >= signalled;
  }

  @Override
  public Optional<SSLSession> tlsSession() {
    return connection.tlsSession();
  }

  @Override
  public void reset() {
    remote.drop(
        new RdmaException(
            Reason.CLOSED, "The connection was reset at this end", "Nothing is needed."),
        Status.FLUSHED);
  }

  @Override
  public void close() {
    closed = true;
    connection.close();
    region.close();
  }

  void completed(Completion completion) {
    if (closed) {
      return;
    }
    long id = completion.id();
    boolean isTransfer = id != RECEIVE && id % 2 == 1;
    remote.heard();
    if (isTransfer) {
      session.completed(completion.status());
    }
    if (completion.succeeded() && id == RECEIVE) {
      arrive((int) completion.length());
    } else if (completion.succeeded()) {
      finished = id / 2;
    } else if (failure == null) {
      failure = connection.failure().or(completion::failure).orElseThrow();
      cause = isTransfer ? Status.FLUSHED : completion.status();
    }
    // Frames that came in time can follow a failed send, and may acknowledge messages.
    boolean noneFollow = id == RECEIVE && !completion.succeeded();
    if (failure != null && !closed && (noneFollow || arrived - taken == DEPTH)) {
      remote.drop(failure, cause);
    } else if (!closed && up && (session.isBacklogged() || credits.owed() >= DEPTH / 2)) {
      session.transmit();
    }
  }

  private void follow(CompletableFuture<Connection> future) {
    setup = future;
    var _ = future.whenComplete((_, _) -> node.poller().wake());
  }

  private void finishSetup(CompletableFuture<Connection> future) {
    setup = null;
    Hello hello =
        future.isCompletedExceptionally()
            ? null
            : Hello.read(connection.privateData(), remote.address(), node.address()).orElse(null);
    if (hello == null) {
      remote.drop(
          connection
              .failure()
              .orElseGet(() -> Header.violation("its answer to a connect is not of version 3.1")),
          Status.FLUSHED);
      return;
    }
    takeCredits(hello);
    up = true;
    remote.established();
  }

  private void takeCredits(Hello hello) {
    if (hello.credits() > 0
        && !connection.domain().device().supports(Capability.RECEIVER_NOT_READY_RETRY)) {
      countsCredits = true;
      credits.grant(hello.credits());
    }
  }

  private void arrive(int size) {
    int slot = (int) (arrived++ % DEPTH);
    sizes[slot] = size;
    credits.grant(size < Header.BYTES ? 0 : Header.credits(frames, slot * SLOT));
    takeArrivals();
  }

  private void takeArrivals() {
    try {
      for (; up && !closed && taken < arrived; taken++) {
        int slot = (int) (taken % DEPTH);
        if (!assembler.fragment(frames, slot * SLOT, sizes[slot])) {
          return;
        }
        postReceive(slot);
        if (countsCredits) {
          credits.replenish();
        }
      }
    } catch (RdmaException e) {
      remote.drop(e, Status.FLUSHED);
    }
  }

  private void postReceive(int slot) {
    if (!connection.receive(RECEIVE, region, (long) slot * SLOT, Header.BYTES + Header.FRAGMENT)) {
      throw new IllegalStateException("The receive queue is full");
    }
  }

  private boolean isFull() {
    return closed || failure != null || posted - finished == DEPTH;
  }

  private int sendSlot() {
    return (int) (DEPTH + posted % DEPTH) * SLOT;
  }

  /** Linux is woken only by a solicited frame. */
  private void send(Header header, int length, boolean last) {
    int at = sendSlot();
    header.write(frames, at, credits.advertise());
    credits.spend();
    Work work =
        connection.work(2 * ++posted).data(region, at, (long) Header.BYTES + length).batched();
    if (last || posted % SIGNAL_EVERY == 0) {
      work.solicited();
    }
    if (fenced) {
      fenced = false;
      work.fenced();
    }
    if (draining || posted - signalled >= SIGNAL_EVERY) {
      signalled = posted;
    } else {
      work.unsignalled();
    }
    held = true;
    if (!work.send()) {
      throw new IllegalStateException("The send queue is full");
    }
  }
}
