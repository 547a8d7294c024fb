package dev.verbena.agent.meeting;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.boot.Watch;
import dev.verbena.agent.shm.ShmPath;
import dev.verbena.agent.stat.Totals;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Futex;
import dev.verbena.linux.LocalMessage;
import dev.verbena.linux.LocalSocket;
import dev.verbena.linux.SocketProof;
import dev.verbena.linux.TcpTable;
import dev.verbena.linux.Watchlist;
import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Timer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The thread that holds the meetings, and gives back the memory of idle paths. */
public final class Mover {
  private static final long SWEEP_NS = 2_000_000_000L;

  /** Each has a mapping, and the JVM needs most of the usual 65,530. */
  private static final int MOST_PATHS = 16_384;

  private static final int MOST_MEETINGS = 1024;
  private static final int MOST_BACK_OFF_STEPS = 7;

  /** Made on the shared event loop. */
  private static volatile @Nullable Mover instance;

  final TcpTable connections = new TcpTable();
  final LocalMessage message = new LocalMessage(1);
  final long socketDevice = socketDevice();
  final Watchlist descriptors;
  final EventLoop loop;
  private final Timer sweeper;

  /** A meeting takes two descriptors, of which the program must keep most. */
  private final int mostMeetings = Math.min(MOST_MEETINGS, JdkCalls.get().descriptorLimit() / 16);

  private int meetings;

  private Mover() throws IOException {
    Watch.prepare();
    // The first call links it, which is not for a program's thread to wait for.
    Futex.wake(0);
    descriptors = new Watchlist();
    loop = EventLoop.start("verbena-agent", descriptors);
    sweeper =
        new Timer(
            loop,
            new Runnable() {
              @Override
              public void run() {
                sweep();
              }
            });
  }

  /** Starts a meeting, on other threads. The first has the JVM link its system calls. */
  public static void offer(TrackedSocket socket, InetSocketAddress local, InetSocketAddress peer) {
    EventLoop.shared().schedule(Duration.ZERO, new Offer(socket, local, peer));
  }

  private record Offer(TrackedSocket socket, InetSocketAddress local, InetSocketAddress peer)
      implements Runnable {
    @Override
    public void run() {
      try {
        Mover mover = instance;
        if (mover == null) {
          mover = instance = new Mover();
        }
        if (mover.loop.isCurrentThread()) {
          mover.meet(socket, local, peer);
        } else {
          mover.loop.schedule(Duration.ZERO, this);
        }
      } catch (IOException | RuntimeException | LinkageError e) {
        retryLater(socket, "the agent could not start: " + e);
      }
    }
  }

  private void meet(TrackedSocket socket, InetSocketAddress local, InetSocketAddress peer) {
    if (meetings >= mostMeetings) {
      socket.retryAfter(TrackedSocket.OPERATIONS_BEFORE_MOVE, "many other sockets are moving");
    } else if (Totals.open() >= MOST_PATHS) {
      retryLater(socket, MOST_PATHS + " other sockets have moved, which is the most");
    } else if (!socket.isClosed()) {
      meetings++;
      new Meeting(this, socket, local, peer).run();
    }
  }

  boolean move(TrackedSocket socket, ShmPath path) {
    sweeper.fireWithin(SWEEP_NS);
    synchronized (socket) {
      boolean moved = socket.move(path);
      if (moved) {
        Totals.moved(path);
      }
      return moved;
    }
  }

  void ended(TrackedSocket socket, @Nullable String failure) {
    meetings--;
    if (failure != null) {
      retryLater(socket, failure);
    }
  }

  /** Each try waits for four times the traffic, so a peer with no agent costs next to nothing. */
  private static void retryLater(TrackedSocket socket, String failure) {
    socket.attempts = Math.min(socket.attempts + 1, MOST_BACK_OFF_STEPS);
    socket.retryAfter((long) TrackedSocket.OPERATIONS_BEFORE_MOVE << (2 * socket.attempts), failure);
  }

  private void sweep() {
    for (TrackedSocket socket : TrackedSocket.ALL.all()) {
      if (socket.path() instanceof ShmPath path) {
        path.sweep();
        sweeper.fireWithin(SWEEP_NS);
      }
    }
  }

  /** Returns the device number of the file system that all sockets are in. */
  private static long socketDevice() throws IOException {
    int socket = LocalSocket.open();
    try {
      int proof = SocketProof.create(socket, 0);
      try {
        return SocketProof.entries(proof).getFirst().device();
      } finally {
        Descriptors.close(proof);
      }
    } finally {
      Descriptors.close(socket);
    }
  }
}
