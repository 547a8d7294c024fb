package dev.verbena.agent.shm;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.boot.Watch;
import dev.verbena.agent.ends.Ends;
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
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The thread that holds the meetings within this host, and gives back the memory of idle paths. */
public final class Mover {
  private static final long SWEEP_NS = 2_000_000_000L;

  /** Each has a mapping, and the JVM needs most of the usual 65,530. */
  private static final int MOST_PATHS = 16_384;

  private static final int MOST_MEETINGS = 1024;

  private static @Nullable Mover instance;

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

  public static synchronized Mover get() throws IOException {
    if (instance == null) {
      instance = new Mover();
    }
    return instance;
  }

  /** Starts a meeting. Any thread may call it. */
  public void offer(TrackedSocket socket, Ends ends) {
    loop.schedule(
        Duration.ZERO,
        new Runnable() {
          @Override
          public void run() {
            meet(socket, ends);
          }
        });
  }

  private void meet(TrackedSocket socket, Ends ends) {
    if (meetings >= mostMeetings) {
      socket.retrySoon("many other sockets are moving");
    } else if (Totals.open() >= MOST_PATHS) {
      socket.retryLater(MOST_PATHS + " other sockets have moved, which is the most");
    } else if (!socket.isClosed()) {
      meetings++;
      new Meeting(this, socket, ends.local(), ends.peer()).run();
    }
  }

  void move(SharedPath path) {
    sweeper.fireWithin(SWEEP_NS);
    path.move();
  }

  void ended(TrackedSocket socket, @Nullable String failure) {
    meetings--;
    if (failure != null) {
      socket.retryLater(failure);
    }
  }

  private void sweep() {
    for (TrackedSocket socket : TrackedSocket.ALL.all()) {
      if (socket.path() instanceof SharedPath path) {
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
