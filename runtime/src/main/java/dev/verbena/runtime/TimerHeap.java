package dev.verbena.runtime;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The timers that are set, soonest first. Each knows its index, so removal needs no search. */
final class TimerHeap {
  private Timer[] heap = new Timer[16];
  private int size;
  private long added;

  /** Returns when the first is due, or {@link Timer#UNSET}. */
  long firstDueNs() {
    return size == 0 ? Timer.UNSET : heap[0].dueNs;
  }

  /** Adds a timer, or moves it to an earlier time. */
  void advance(Timer timer, long dueNs) {
    if (timer.dueNs == Timer.UNSET) {
      if (size == heap.length) {
        heap = Arrays.copyOf(heap, 2 * size);
      }
      timer.index = size++;
    }
    timer.dueNs = dueNs;
    timer.sequence = added++;
    siftUp(timer, timer.index);
  }

  @SuppressWarnings("NullAway") // Cells from size on are never read.
  void remove(Timer timer) {
    if (timer.dueNs == Timer.UNSET) {
      return;
    }
    Timer last = heap[--size];
    heap[size] = null;
    if (last != timer) {
      siftDown(last, timer.index);
      siftUp(last, last.index);
    }
    timer.dueNs = Timer.UNSET;
  }

  @Nullable Timer takeDue(long nowNs) {
    if (firstDueNs() > nowNs) {
      return null;
    }
    Timer first = heap[0];
    remove(first);
    return first;
  }

  private void siftUp(Timer timer, int from) {
    int index = from;
    for (; index > 0 && precedes(timer, heap[(index - 1) / 2]); index = (index - 1) / 2) {
      put(heap[(index - 1) / 2], index);
    }
    put(timer, index);
  }

  private void siftDown(Timer timer, int from) {
    int index = from;
    for (int child = 2 * index + 1; child < size; child = 2 * index + 1) {
      if (child + 1 < size && precedes(heap[child + 1], heap[child])) {
        child++;
      }
      if (!precedes(heap[child], timer)) {
        break;
      }
      put(heap[child], index);
      index = child;
    }
    put(timer, index);
  }

  private void put(Timer timer, int index) {
    heap[index] = timer;
    timer.index = index;
  }

  private static boolean precedes(Timer a, Timer b) {
    return a.dueNs < b.dueNs || (a.dueNs == b.dueNs && a.sequence < b.sequence);
  }
}
