package dev.verbena.sdp.stream;

import static java.nio.channels.SelectionKey.OP_CONNECT;

import dev.verbena.runtime.Threads;
import dev.verbena.runtime.Workers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** A connection in the making, on a thread of its own so that it can be timed and abandoned. */
public final class Dialing extends Pollable {
  /** These take the peer's answer themselves, which a virtual thread cannot. */
  private static final int MOST_WORKERS = 8;

  private static final Workers WORKERS = new Workers("verbena-sdp-connect", MOST_WORKERS);
  private static final Semaphore FREE_WORKERS = new Semaphore(MOST_WORKERS);

  private final Dialer dialer;
  private volatile boolean done;

  // Guarded by this.
  private @Nullable Thread thread;
  private boolean abandoned;
  private @Nullable SdpStream stream;
  private @Nullable IOException failure;

  /** Starts to connect to an address whose route is SDP. */
  public Dialing(
      Policy policy,
      Buffers buffers,
      @Nullable InetSocketAddress bound,
      InetSocketAddress remote,
      int timeoutMs) {
    dialer = new Dialer(policy.devices(), buffers.layout(), bound, remote, timeoutMs);
    if (FREE_WORKERS.tryAcquire()) {
      WORKERS.execute(this::dial);
    } else {
      Threads.startVirtual("verbena-sdp-connect", this::dial);
    }
  }

  @Override
  public int poll(int events) {
    return done ? events & OP_CONNECT : 0;
  }

  /** Once it is done, returns the stream. */
  public synchronized SdpStream result() throws IOException {
    if (failure != null) {
      throw failure;
    }
    return Objects.requireNonNull(stream);
  }

  /** Returns the exception for a caller whose time has run out. */
  public SocketTimeoutException timedOut() {
    return new SocketTimeoutException("Connect timed out: " + dialer.silence());
  }

  /** Ends it, and closes any stream that it has made or will. */
  public void abandon() {
    SdpStream made;
    synchronized (this) {
      abandoned = true;
      made = stream;
      failure = new SocketException("Socket closed");
      if (thread != null) {
        thread.interrupt();
      }
    }
    finish(made);
  }

  private void dial() {
    SdpStream made = null;
    IOException failed = null;
    try {
      made = begin() ? dialer.connect() : null;
    } catch (IOException e) {
      failed = e;
    } catch (InterruptedException | RuntimeException e) {
      failed = new SocketException(e.getMessage(), e);
    } finally {
      end();
    }
    synchronized (this) {
      if (!abandoned) {
        stream = made;
        failure = failed;
        made = null;
      }
    }
    finish(made);
  }

  private synchronized boolean begin() {
    thread = Thread.currentThread();
    return !abandoned;
  }

  /** Leaves the thread fit for another connect. */
  private synchronized void end() {
    thread = null;
    var _ = Thread.interrupted();
    if (!Thread.currentThread().isVirtual()) {
      FREE_WORKERS.release();
    }
  }

  private void finish(@Nullable SdpStream unwanted) {
    if (unwanted != null) {
      unwanted.close(0);
    }
    done = true;
    signal();
  }
}
