package dev.verbena.agent.boot;

import java.io.IOException;
import java.util.Arrays;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * Adds the input of fast paths to what one epoll instance reports.
 *
 * <p>Each moved socket that it is to report input for is either listed here, and polled, or armed,
 * so that the kernel reports its next bytes. Before the selector sleeps it arms all of them. So a
 * select costs nothing for idle sockets.
 */
public final class Watch {
  public static final int EPOLL_CTL_ADD = 1;
  public static final int EPOLL_CTL_DEL = 2;
  public static final int EPOLL_CTL_MOD = 3;

  public static final int EPOLLIN = 1;
  public static final int EPOLLOUT = 4;

  private static final int EPOLLONESHOT = 1 << 30;

  /** A socket that has had no input for so long is armed, even if the selector never sleeps. */
  private static final long QUIET_NS = 2_000_000;

  // struct epoll_event is packed on x86-64 alone.
  public static final int EVENT_BYTES = "amd64".equals(System.getProperty("os.arch")) ? 12 : 16;
  private static final int EVENT_DATA = EVENT_BYTES - Long.BYTES;

  private static final Unsafe MEMORY = Unsafe.getUnsafe();
  private static final DescriptorTable<Watch> ALL = new DescriptorTable<>();
  private static final Interest[] NONE = {};

  /** Always readable, so that adding it to an epoll instance wakes its thread. */
  private static volatile int alarm = -1;

  public final int epoll;

  /** Its SDP sockets, once it has had one. */
  public volatile StrictSocket.@Nullable Selection sdp;

  /** Set by {@link #wake}. Until its caller clears it, no sleep begins. */
  public volatile boolean woken;

  private volatile boolean closed;
  private Services.@Nullable Spin spin;

  // Guarded by this.
  private Interest[] listed = NONE;
  private int count;
  private boolean sleeping;
  private boolean alarmed;
  private long round;

  private Watch(int epoll) {
    this.epoll = epoll;
  }

  /** Must have returned before any socket moves. */
  public static synchronized void prepare() throws IOException {
    if (alarm < 0) {
      alarm = JdkCalls.get().openReadable();
    }
  }

  /** Returns the watch of an epoll instance that has had a tracked socket. */
  public static @Nullable Watch find(int epoll) {
    return ALL.get(epoll);
  }

  /** Notes an {@code epoll_ctl} that has worked. */
  public static void control(int epoll, int operation, int fd, int events) {
    TrackedSocket socket = TrackedSocket.ALL.get(fd);
    if (socket == null) {
      return;
    }
    Watch watch = of(epoll);
    Interest interest = socket.interestOf(watch);
    if (interest == null) {
      interest = socket.addInterest(watch);
    }
    interest.reading = operation != EPOLL_CTL_DEL && (events & EPOLLIN) != 0;
    if (interest.reading && !interest.listed && socket.path() != null) {
      watch.recheck(interest);
    }
  }

  /** Finds the watch of an epoll instance, or starts it. */
  public static Watch of(int epoll) {
    Watch watch = ALL.get(epoll);
    return watch != null ? watch : create(epoll);
  }

  private static synchronized Watch create(int epoll) {
    Watch watch = ALL.get(epoll);
    if (watch == null) {
      watch = new Watch(epoll);
      ALL.put(epoll, watch);
    }
    return watch;
  }

  /** Comes before a descriptor closes that may be an epoll instance. */
  public static void close(int epoll) {
    Watch watch = ALL.get(epoll) == null ? null : ALL.remove(epoll);
    if (watch != null) {
      synchronized (watch) {
        watch.closed = true;
        watch.listed = NONE;
        watch.count = 0;
      }
    }
  }

  public boolean isClosed() {
    return closed;
  }

  /** Lists or arms a socket that may be neither. Any thread may call it. */
  synchronized void recheck(Interest interest) {
    FastPath path = interest.socket.path();
    if (closed || interest.listed || path == null || (sleeping && path.arm())) {
      return;
    }
    if (count == listed.length) {
      listed = Arrays.copyOf(listed, 2 * count + 8);
    }
    listed[count++] = interest;
    interest.listed = true;
    interest.lastReadyNs = System.nanoTime();
    alarmIfAsleep();
  }

  /** Ends the current or the next sleep as a signal would. Any thread may call it. */
  public synchronized void wake() {
    woken = true;
    alarmIfAsleep();
  }

  private void alarmIfAsleep() {
    if (sleeping && !alarmed && !closed) {
      alarmed = true;
      JdkCalls jdk = JdkCalls.get();
      if (jdk.epollControl(epoll, EPOLL_CTL_MOD, alarm, EPOLLIN | EPOLLONESHOT) != 0) {
        jdk.epollControl(epoll, EPOLL_CTL_ADD, alarm, EPOLLIN | EPOLLONESHOT);
      }
    }
  }

  /**
   * Comes before an {@code epoll_wait}. Returns a result in its place, or -1 if the wait is to go
   * ahead, followed by {@link #afterWait}.
   */
  public int beforeWait(long events, int most, long timeoutNs) throws IOException {
    if (timeoutNs == 0) {
      return hasListed() ? collect(events, most) : -1;
    }
    while (true) {
      if (hasListed()) {
        int found = isAnyReadable() ? collect(events, most) : spin(events, most, timeoutNs);
        if (found > 0) {
          return found;
        }
      }
      if (armAll()) {
        return -1;
      } else if (woken) {
        return JdkCalls.INTERRUPTED;
      }
    }
  }

  /** Returns an {@code epoll_wait}'s result, less the event of the alarm. */
  public int afterWait(long events, int result) {
    awake();
    return withoutAlarm(events, result);
  }

  /** Prepares for a sleep, unless a fast path has input or it is woken. Returns whether it has. */
  public synchronized boolean armAll() {
    for (; count > 0; count--) {
      if (!unlist(listed[count - 1])) {
        return false;
      }
    }
    sleeping = !woken;
    return sleeping;
  }

  /** Ends a sleep. */
  public synchronized void awake() {
    sleeping = false;
    alarmed = false;
  }

  private synchronized boolean hasListed() {
    return count > 0;
  }

  private synchronized boolean isAnyReadable() {
    for (int i = 0; i < count; i++) {
      if (isReadable(listed[i])) {
        return true;
      }
    }
    return false;
  }

  private int spin(long events, int most, long timeoutNs) throws IOException {
    Services.Spin policy = spin;
    if (policy == null) {
      policy = spin = Services.get().newSpin();
    }
    for (policy.begin(timeoutNs); policy.again(); ) {
      int found = collect(events, most);
      if (found > 0) {
        policy.paid();
        return found;
      }
    }
    return 0;
  }

  private int collect(long events, int most) throws IOException {
    int found = Math.max(0, withoutAlarm(events, JdkCalls.get().epollNow(epoll, events, most)));
    return addReadable(events, most, found);
  }

  private synchronized int addReadable(long events, int most, int fromKernel) {
    round++;
    for (int i = 0; i < fromKernel; i++) {
      TrackedSocket socket = TrackedSocket.ALL.get(descriptorAt(events, i));
      Interest interest = socket == null ? null : socket.interestOf(this);
      if (interest != null) {
        interest.reportedInRound = round;
        interest.reportedAt = i;
      }
    }
    long nowNs = System.nanoTime();
    int found = fromKernel;
    for (int i = 0; i < count; i++) {
      Interest interest = listed[i];
      if (interest.reportedInRound == round) {
        interest.lastReadyNs = nowNs;
        if (isReadable(interest)) {
          long event = events + (long) interest.reportedAt * EVENT_BYTES;
          MEMORY.putInt(event, MEMORY.getInt(event) | EPOLLIN);
        }
      } else if (isReadable(interest)) {
        if (found == most) {
          startNextRoundAt(i);
          break;
        }
        interest.lastReadyNs = nowNs;
        putEvent(events, found++, interest.socket.number, EPOLLIN);
      } else if (nowNs - interest.lastReadyNs > QUIET_NS && unlist(interest)) {
        listed[i--] = listed[--count];
      }
    }
    return found;
  }

  /** Puts the sockets that did not fit among the events first, so that none starves. */
  private void startNextRoundAt(int first) {
    reverse(0, first);
    reverse(first, count);
    reverse(0, count);
  }

  private void reverse(int from, int to) {
    for (int i = from, k = to - 1; i < k; i++, k--) {
      Interest swapped = listed[i];
      listed[i] = listed[k];
      listed[k] = swapped;
    }
  }

  /** The flag goes first: a reader that still sees it set has finished before the path is armed. */
  private static boolean unlist(Interest interest) {
    interest.listed = false;
    FastPath path = interest.socket.path();
    if (interest.reading && path != null && !path.arm()) {
      interest.listed = true;
    }
    return !interest.listed;
  }

  private static boolean isReadable(Interest interest) {
    FastPath path = interest.socket.path();
    return interest.reading && path != null && path.isReadable();
  }

  private static int withoutAlarm(long events, int count) {
    for (int i = 0, fd = alarm; fd >= 0 && i < count; i++) {
      if (descriptorAt(events, i) == fd) {
        long last = events + (count - 1L) * EVENT_BYTES;
        MEMORY.copyMemory(last, events + (long) i * EVENT_BYTES, EVENT_BYTES);
        return count - 1;
      }
    }
    return count;
  }

  /** Writes one of an {@code epoll_wait}'s results. */
  public static void putEvent(long events, int index, int fd, int ready) {
    long event = events + (long) index * EVENT_BYTES;
    MEMORY.putInt(event, ready);
    MEMORY.putInt(event + EVENT_DATA, fd);
  }

  private static int descriptorAt(long events, int index) {
    return MEMORY.getInt(events + (long) index * EVENT_BYTES + EVENT_DATA);
  }
}
