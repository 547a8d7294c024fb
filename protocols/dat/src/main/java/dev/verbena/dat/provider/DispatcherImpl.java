package dev.verbena.dat.provider;

import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Device;
import dev.verbena.dat.DatEvent;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.EventNumber;
import dev.verbena.dat.EventStream;
import dev.verbena.dat.NotificationObject;
import dev.verbena.runtime.Backoff;
import dev.verbena.runtime.Signal;
import dev.verbena.runtime.SpinPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A dispatcher's waiting and waking.
 *
 * <p>Taking events needs a lock of its own, since a graceful disconnect and a notification object
 * poll too. A waiter takes it once, before it spins, so an arriving event pays no atomic
 * instruction.
 */
final class DispatcherImpl extends Node implements EventDispatcher {
  static final int MAX_LENGTH = 1 << 20;

  /** How far connection events may run over the length before one is lost. */
  static final int MAX_OWED = 1 << 16;

  /** What a notification object returns, made once. */
  final Optional<EventDispatcher> asOptional = Optional.of(this);

  private final AdapterImpl adapter;
  private final Set<EventStream> streams;
  private final Completions completions = new Completions(this::wake);
  private final EventOrder events = new EventOrder(completions);
  private final SpinPolicy spin = new SpinPolicy();
  private final Signal changed = new Signal();
  private final AtomicBoolean taken = new AtomicBoolean();
  private volatile int length;
  private volatile boolean enabled = true;
  private volatile boolean waitable = true;
  private volatile boolean solicitedOnly;
  private volatile boolean woken;
  private volatile boolean sleeping;
  private volatile @Nullable NotifierImpl notifier;

  @SuppressWarnings("UnnecessaryLambda") // Made once, so that a wait allocates nothing.
  private final BooleanSupplier isWoken = () -> woken;

  DispatcherImpl(AdapterImpl adapter, int length, Set<EventStream> streams) {
    super(Kind.DISPATCHER, adapter.lock);
    this.adapter = adapter;
    this.streams = streams;
    resize(length);
  }

  @Override
  public boolean dequeue(DatEvent event) {
    checkOpen();
    enter();
    try {
      return events.next((EventSlot) event);
    } finally {
      leave();
    }
  }

  @Override
  public boolean await(Duration timeout, int threshold, DatEvent event)
      throws InterruptedException {
    Errors.checkRange(threshold, 1, length, "The threshold", Subtype.INVALID_ARG2);
    Errors.checkInterrupt();
    EventSlot into = (EventSlot) event;
    long start;
    long timeoutNs;
    enter();
    try {
      checkWaitable();
      if (sleeping) {
        throw invalidState(
            Subtype.INVALID_STATE_EVD_WAITER,
            "Another thread waits on the dispatcher",
            "Let one thread wait at a time.");
      } else if (take(threshold, into)) {
        return true;
      }
      start = System.nanoTime();
      timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
      if (spin(timeoutNs, threshold, into)) {
        return true;
      }
      sleeping = true;
    } finally {
      leave();
    }
    try {
      return sleep(start, timeoutNs, threshold, into);
    } finally {
      sleeping = false;
      // What this thread leaves behind is the notification object's again.
      wake();
    }
  }

  @Override
  public int pending() {
    checkOpen();
    return fetchAhead(length);
  }

  @Override
  public boolean postSoftwareEvent(Object payload) {
    checkOpen();
    if (!streams.contains(EventStream.SOFTWARE)) {
      throw Errors.invalidParameter(
          Subtype.NO_SUBTYPE,
          "The dispatcher does not take SOFTWARE events",
          "Make it with that stream.");
    }
    return offer(Notice.software(payload));
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public void resize(int length) {
    checkOpen();
    Errors.checkRange(length, 1, MAX_LENGTH, "The dispatcher's length", Subtype.INVALID_ARG1);
    if (length == this.length) {
      return;
    }
    enter();
    try {
      if (sleeping || events.fetchAhead(length + 1) > length) {
        throw invalidState(
            Subtype.INVALID_STATE_EVD_IN_USE,
            "The dispatcher has a waiter, or more than " + length + " events",
            "Resize it when it is quiet.");
      }
      events.resize(length);
      this.length = length;
    } finally {
      leave();
    }
  }

  @Override
  public void setNotificationObject(@Nullable NotificationObject object) {
    synchronized (lock) {
      checkOpen();
      notifyTo(object == null ? null : sibling(NotifierImpl.class, object));
    }
  }

  @Override
  public void setEnabled(boolean enabled) {
    this.enabled = enabled;
    wake();
  }

  @Override
  public void setWaitable(boolean waitable) {
    this.waitable = waitable;
    wake();
  }

  @Override
  public void free() {
    if (streams.contains(EventStream.ASYNC)) {
      throw invalidState(
          Subtype.INVALID_STATE_EVD_ASYNC,
          "The asynchronous dispatcher is the adapter's own",
          "It is freed with the adapter.");
    }
    super.free();
  }

  @Override
  public void close() {
    if (!streams.contains(EventStream.ASYNC)) {
      destroy();
    }
  }

  @Override
  void lose(Node other) {
    if (other == notifier) {
      notifyTo(null);
    } else {
      close();
    }
  }

  @Override
  void release() {
    notifyTo(null);
    completions.close();
    wake();
  }

  CompletionQueue reserve(Device device, Object user, int depth, List<Runnable> giveBack) {
    return completions.reserve(device, user, depth, giveBack);
  }

  boolean isFull() {
    return events.noticeCount() >= length;
  }

  /** Queues a notice, unless the dispatcher is full. */
  boolean offer(Notice notice) {
    return add(notice, length);
  }

  /** Queues a notice that the program is owed, even beyond the length; else reports its loss. */
  void deliver(Notice notice) {
    if (!add(notice, (long) length + MAX_OWED)) {
      adapter.announce(
          EventNumber.EVD_OVERFLOW,
          this,
          new DatException(
              DatException.Type.INSUFFICIENT_RESOURCES,
              Subtype.RESOURCE_MEMORY,
              "A full dispatcher lost the event " + notice.number,
              "Dequeue its events."));
    }
  }

  /** Takes completions out of the device's queues for the program. Returns whether it found any. */
  boolean collect() {
    int before = fetchAhead(0);
    boolean found = fetchAhead(length) > before;
    if (found) {
      wake();
    }
    return found;
  }

  /** Returns whether a notification object should report it. If not, it can arm it as well. */
  boolean triggers(boolean arm) {
    if (!enabled || sleeping) {
      return false;
    }
    enter();
    try {
      while (events.fetchAhead(1) == 0) {
        if (!arm || completions.arm(solicitedOnly)) {
          return false;
        }
      }
      return true;
    } finally {
      leave();
    }
  }

  void checkStream(EventStream stream, Subtype role) {
    if (!streams.contains(stream)) {
      throw new DatException(
          DatException.Type.INVALID_HANDLE,
          role,
          "The dispatcher does not take " + stream + " events",
          "Make it with that stream.");
    }
  }

  boolean isSolicitedOnly() {
    return solicitedOnly;
  }

  void setSolicitedOnly(boolean only) {
    solicitedOnly = only;
    wake();
  }

  private boolean add(Notice notice, long limit) {
    boolean added = events.add(notice, limit);
    wake();
    return added;
  }

  private boolean take(int threshold, EventSlot into) {
    return (threshold == 1 || events.fetchAhead(threshold) >= threshold) && events.next(into);
  }

  private boolean spin(long timeoutNs, int threshold, EventSlot into) {
    for (spin.begin(timeoutNs); spin.again(); ) {
      if (take(threshold, into)) {
        return spin.paid();
      }
    }
    return false;
  }

  private boolean sleep(long start, long timeoutNs, int threshold, EventSlot into)
      throws InterruptedException {
    while (true) {
      long elapsedNs = System.nanoTime() - start;
      boolean armed;
      woken = false;
      enter();
      try {
        checkWaitable();
        if (take(threshold, into)) {
          return true;
        } else if (elapsedNs >= timeoutNs) {
          return false;
        }
        armed = completions.arm(solicitedOnly);
      } finally {
        leave();
      }
      if (armed) {
        changed.await(isWoken, timeoutNs - elapsedNs);
      }
      Errors.checkInterrupt();
    }
  }

  private int fetchAhead(int wanted) {
    enter();
    try {
      return events.fetchAhead(wanted);
    } finally {
      leave();
    }
  }

  private void wake() {
    woken = true;
    changed.signalAll();
    NotifierImpl current = notifier;
    if (current != null) {
      current.wake();
    }
  }

  private void notifyTo(@Nullable NotifierImpl next) {
    NotifierImpl before = notifier;
    notifier = next;
    if (before != null) {
      stopUsing(before);
      before.refresh();
    }
    if (next != null) {
      use(next);
      next.refresh();
    }
  }

  private void checkWaitable() {
    checkOpen();
    if (!waitable) {
      throw invalidState(
          Subtype.INVALID_STATE_EVD_UNWAITABLE,
          "The dispatcher is unwaitable",
          "Call setWaitable(true) to wait on it again.");
    }
  }

  private void enter() {
    for (int round = 0; !taken.compareAndSet(false, true); ) {
      round = Backoff.pause(round);
    }
  }

  private void leave() {
    taken.setRelease(false);
  }

  private static DatException invalidState(Subtype subtype, String problem, String remedy) {
    return new DatException(DatException.Type.INVALID_STATE, subtype, problem, remedy);
  }
}
