package dev.verbena.iwarp;

import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Timer;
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
final class LingeringSockets {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration PATIENCE_AT_CLOSE = Duration.ofSeconds(1);
  private static final int MOST = 1024;
  private static final int READS_PER_TURN = 16;

  private static final class Lingering {
    final ByteBuffer finalBytes;
    final Timer timer;
    boolean written;

    Lingering(ByteBuffer finalBytes, Timer timer) {
      this.finalBytes = finalBytes;
      this.timer = timer;
    }
  }

  private final EventLoop loop;
  private final Map<TcpSocket, Lingering> sockets = new LinkedHashMap<>();
  private final ByteBuffer waste = ByteBuffer.allocateDirect(64 << 10);

  LingeringSockets(EventLoop loop) {
    this.loop = loop;
  }

  synchronized void add(TcpSocket socket, ByteBuffer finalBytes) {
    if (sockets.size() == MOST) {
      drop(sockets.keySet().iterator().next());
    }
    sockets.put(socket, new Lingering(finalBytes, loop.schedule(PATIENCE, () -> drop(socket))));
    socket.onReady(() -> advance(socket));
    advance(socket);
  }

  /** Gives the peers a moment to take their last bytes, and closes every socket. */
  synchronized void finish() {
    long deadline = System.nanoTime() + PATIENCE_AT_CLOSE.toNanos();
    try {
      for (long left = PATIENCE_AT_CLOSE.toNanos();
          left > 0 && !sockets.isEmpty() && !loop.isCurrentThread();
          left = deadline - System.nanoTime()) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    List.copyOf(sockets.keySet()).forEach(this::drop);
  }

  private synchronized void advance(TcpSocket socket) {
    Lingering entry = sockets.get(socket);
    if (entry == null) {
      return;
    }
    try {
      if (!entry.written) {
        if (entry.finalBytes.hasRemaining()) {
          socket.write(entry.finalBytes);
        }
        entry.written = !entry.finalBytes.hasRemaining() && socket.shutdownOutput();
      }
      int count = 1;
      for (int left = READS_PER_TURN; left > 0 && count > 0; left--) {
        count = socket.discard(waste.clear());
      }
      if (count < 0 && entry.written) {
        drop(socket);
      } else {
        socket.watch(
            (count < 0 ? 0 : SelectionKey.OP_READ) | (entry.written ? 0 : SelectionKey.OP_WRITE));
      }
    } catch (IOException gone) {
      drop(socket);
    }
  }

  private synchronized void drop(TcpSocket socket) {
    Lingering entry = sockets.remove(socket);
    if (entry != null) {
      entry.timer.cancel();
      socket.close();
      notifyAll();
    }
  }
}
