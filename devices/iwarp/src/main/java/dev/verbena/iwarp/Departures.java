package dev.verbena.iwarp;

import dev.verbena.soft.Progress;
import dev.verbena.soft.Timer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The sockets of connections that have ended. Each writes its last bytes, and is read until the
 * peer closes too: closing with input unread resets the connection, and loses what has not left.
 */
final class Departures {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration PATIENCE_AT_CLOSE = Duration.ofSeconds(1);
  private static final int MOST = 1024;
  private static final int READS_PER_TURN = 16;

  private static final class Departure {
    final ByteBuffer farewell;
    final Timer timer;
    boolean said;

    Departure(ByteBuffer farewell, Timer timer) {
      this.farewell = farewell;
      this.timer = timer;
    }
  }

  private final Progress progress;
  private final Map<TcpSocket, Departure> departing = new LinkedHashMap<>();
  private final ByteBuffer waste = ByteBuffer.allocateDirect(64 << 10);

  Departures(Progress progress) {
    this.progress = progress;
  }

  synchronized void add(TcpSocket socket, ByteBuffer farewell) {
    if (departing.size() == MOST) {
      drop(departing.keySet().iterator().next());
    }
    departing.put(socket, new Departure(farewell, progress.schedule(PATIENCE, () -> drop(socket))));
    socket.onReady(() -> advance(socket));
    advance(socket);
  }

  /** Gives the peers a moment to take their last bytes, and closes every socket. */
  synchronized void finish() {
    long deadline = System.nanoTime() + PATIENCE_AT_CLOSE.toNanos();
    try {
      for (long left = PATIENCE_AT_CLOSE.toNanos();
          left > 0 && !departing.isEmpty() && !progress.isCurrentThread();
          left = deadline - System.nanoTime()) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    List.copyOf(departing.keySet()).forEach(this::drop);
  }

  private synchronized void advance(TcpSocket socket) {
    Departure departure = departing.get(socket);
    if (departure == null) {
      return;
    }
    try {
      if (!departure.said) {
        socket.write(departure.farewell);
        departure.said = !departure.farewell.hasRemaining();
        if (departure.said) {
          socket.shutdownOutput();
        }
      }
      int count = 1;
      for (int left = READS_PER_TURN; left > 0 && count > 0; left--) {
        count = socket.read(waste.clear());
      }
      if (count < 0 && departure.said) {
        drop(socket);
      } else {
        socket.watch(
            (count < 0 ? 0 : SelectionKey.OP_READ) | (departure.said ? 0 : SelectionKey.OP_WRITE));
      }
    } catch (IOException gone) {
      drop(socket);
    }
  }

  private synchronized void drop(TcpSocket socket) {
    Departure departure = departing.remove(socket);
    if (departure != null) {
      departure.timer.cancel();
      socket.close();
      notifyAll();
    }
  }
}
