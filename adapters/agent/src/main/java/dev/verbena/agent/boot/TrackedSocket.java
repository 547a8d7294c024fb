package dev.verbena.agent.boot;

import java.io.FileDescriptor;
import java.io.IOException;
import java.util.Arrays;
import jdk.internal.access.JavaIOFileDescriptorAccess;
import jdk.internal.access.SharedSecrets;
import org.jspecify.annotations.Nullable;

/**
 * What the agent knows of one socket. Until it moves, that is little more than its counts of bytes.
 * While its monitor is held and it is not {@link #isClosed closed}, its descriptor stays its own.
 */
public final class TrackedSocket {
  public static final DescriptorTable<TrackedSocket> ALL = new DescriptorTable<>();

  /** A move costs about as much as it saves on so many reads and writes. */
  private static final long OPERATIONS_BEFORE_MOVE = 128;

  private static final int MOST_BACK_OFF_STEPS = 7;

  /** Each 4 KiB counts as one more operation. */
  private static final int BYTES_PER_OPERATION_SHIFT = 12;

  private static final JavaIOFileDescriptorAccess NUMBERS =
      SharedSecrets.getJavaIOFileDescriptorAccess();
  private static final Interest[] NO_INTERESTS = {};

  public final FileDescriptor fd;
  public final int number;

  /** Whether the kernel's socket blocks, whatever its channel says. */
  public volatile boolean blocking = true;

  /** Whether a read that finds nothing is followed by a wait that the agent does not see. */
  public volatile boolean asynchronous;

  public volatile boolean ofNetty;
  public volatile boolean accepted;

  /** Set once urgent data, a shutdown or a failure has left only TCP to write to. */
  public volatile boolean outputOnTcp;

  public volatile boolean inputShutDown;

  /** Made as it is needed, and only under strict rules. */
  volatile @Nullable StrictSocket strict;

  /** Why it stays on TCP, once that is known. */
  public volatile @Nullable String reason;

  /** Bytes taken from the kernel. Only the thread that reads uses it. */
  public long tcpRead;

  /** Bytes given to the kernel. Only the thread that writes uses it. */
  public long tcpWritten;

  /** Whether it is known to be a TCP connection, counted from its first byte. */
  private volatile boolean connection;

  /** Its reader and writer race on this, which can only shift the time of the move. */
  private long untilMove = OPERATIONS_BEFORE_MOVE;

  private volatile boolean offered;
  private volatile @Nullable FastPath path;
  private volatile Interest[] interests = NO_INTERESTS;

  // Guarded by this.
  private boolean closed;
  private boolean pinned;
  private int failures;

  /** The program's TCP_NODELAY, once the kernel's is held on. */
  private @Nullable Boolean ownNoDelay;

  private TrackedSocket(FileDescriptor fd) {
    this.fd = fd;
    number = NUMBERS.get(fd);
  }

  public static @Nullable TrackedSocket find(FileDescriptor fd) {
    TrackedSocket socket = ALL.get(NUMBERS.get(fd));
    return socket != null && socket.fd == fd ? socket : null;
  }

  /** Finds a socket's state, or starts it. */
  public static TrackedSocket of(FileDescriptor fd) {
    TrackedSocket socket = find(fd);
    if (socket != null) {
      return socket;
    }
    // Two threads may use a new socket at once.
    synchronized (ALL) {
      socket = find(fd);
      if (socket == null) {
        socket = new TrackedSocket(fd);
        if (socket.number >= 0) {
          ALL.put(socket.number, socket);
        }
      }
      return socket;
    }
  }

  static FileDescriptor descriptor(int number) {
    FileDescriptor fd = new FileDescriptor();
    NUMBERS.set(fd, number);
    return fd;
  }

  /** Says that it is being connected, or has just been accepted. */
  public void connect(boolean accepted) {
    this.accepted = accepted;
    connection = true;
  }

  public boolean isConnection() {
    return connection;
  }

  public @Nullable FastPath path() {
    return path;
  }

  /** Counts the result of a read from the kernel, before the move. */
  public void countRead(long result) {
    if (result > 0) {
      tcpRead += result;
      countOperation(result);
    }
  }

  /** Counts the result of a write to the kernel. */
  public void countWritten(long result) {
    if (result > 0) {
      tcpWritten += result;
      countOperation(result);
    }
  }

  private void countOperation(long bytes) {
    untilMove -= 1 + (bytes >> BYTES_PER_OPERATION_SHIFT);
    if (untilMove <= 0 && !offered) {
      offer();
    }
  }

  private void offer() {
    synchronized (this) {
      if (offered) {
        return;
      }
      offered = true;
    }
    try {
      if (connection) {
        Services.get().offer(this);
      }
    } catch (RuntimeException | Error e) {
      // The read or write has been done, so its caller must get the result.
      reason = e.toString();
    }
  }

  /** Leaves it on TCP for good, unless it has moved. */
  public synchronized void pin(String why) {
    offered = true;
    reason = why;
    pinned = true;
  }

  /** Each try waits for four times the traffic, so a peer with no agent costs next to nothing. */
  public synchronized void retryLater(String why) {
    failures = Math.min(failures + 1, MOST_BACK_OFF_STEPS);
    retrySoon(why);
  }

  /** Has it offered again after as much traffic as the last time. */
  public synchronized void retrySoon(String why) {
    if (!pinned) {
      reason = why;
      untilMove = OPERATIONS_BEFORE_MOVE << (2 * failures);
      offered = false;
    }
  }

  /** Gives it a fast path, which its next read and write take up. Returns whether it did. */
  public synchronized boolean move(FastPath fast) {
    if (!closed && !pinned) {
      path = fast;
    }
    return path == fast;
  }

  public synchronized boolean isClosed() {
    return closed;
  }

  /** Must follow each read from the fast path, which may have left bytes or disarmed it. */
  public void afterFastRead() {
    for (Interest interest : interests) {
      if (!interest.listed && interest.reading) {
        interest.watch.recheck(interest);
      }
    }
  }

  /**
   * Turns Nagle's algorithm off. The peer's answers no longer carry TCP's acknowledgements, so it
   * would hold a wake-up back for 40 ms.
   */
  public synchronized void holdNoDelay() throws IOException {
    if (!closed && ownNoDelay == null) {
      ownNoDelay = JdkCalls.get().noDelay(fd);
      JdkCalls.get().setNoDelay(fd);
    }
  }

  /** Returns the program's TCP_NODELAY if the kernel does not have it. */
  public synchronized @Nullable Boolean ownNoDelay() {
    return ownNoDelay;
  }

  /** Keeps the program's TCP_NODELAY if the kernel's is held, and returns whether it is. */
  public synchronized boolean keepNoDelay(boolean value) {
    if (ownNoDelay != null) {
      ownNoDelay = value;
    }
    return ownNoDelay != null;
  }

  /** Comes before bytes go to the kernel other than by a write. Returns whether they may. */
  public boolean beforeDirectWrite() {
    FastPath fast = path;
    return fast == null || fast.announceTcp();
  }

  /**
   * Whether an urgent byte counts as one of the stream is the reader's choice. So the two ends can
   * no longer agree on an offset, and the rest goes over TCP.
   */
  public void beforeUrgentData() throws IOException {
    outputOnTcp = true;
    if (!beforeDirectWrite()) {
      throw new IOException("Broken pipe");
    }
  }

  public void beforeShutdown(boolean input, boolean output) {
    if (input) {
      inputShutDown = true;
    }
    if (output) {
      outputOnTcp = true;
      FastPath fast = path;
      if (fast != null) {
        fast.endOutput();
      }
    }
  }

  /** Comes before the connection closes, while other threads may still be in a read or write. */
  public void end() {
    FastPath fast;
    synchronized (this) {
      closed = true;
      fast = path;
    }
    if (fast != null) {
      fast.end();
    }
  }

  /** Comes before the descriptor closes. */
  public void close() {
    end();
    ALL.remove(number);
    for (Interest interest : interests) {
      interest.reading = false;
    }
    FastPath fast = path;
    if (fast != null) {
      fast.release();
    }
  }

  @Nullable Interest interestOf(Watch watch) {
    for (Interest interest : interests) {
      if (interest.watch == watch) {
        return interest;
      }
    }
    return null;
  }

  /** Adds a selector's interest, in the place of any whose selector has closed. */
  synchronized Interest addInterest(Watch watch) {
    Interest[] kept = new Interest[interests.length + 1];
    int count = 0;
    for (Interest interest : interests) {
      if (!interest.watch.isClosed()) {
        kept[count++] = interest;
      }
    }
    Interest added = new Interest(watch, this);
    kept[count++] = added;
    interests = count == kept.length ? kept : Arrays.copyOf(kept, count);
    return added;
  }
}
