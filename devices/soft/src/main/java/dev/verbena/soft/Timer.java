package dev.verbena.soft;

/** A task that the progress thread will run once. */
public final class Timer {
  private final Progress progress;
  final long dueNs;
  final long sequence;
  final Runnable task;

  Timer(Progress progress, long dueNs, long sequence, Runnable task) {
    this.progress = progress;
    this.dueNs = dueNs;
    this.sequence = sequence;
    this.task = task;
  }

  /** Drops the task, unless it has started. */
  public void cancel() {
    progress.cancel(this);
  }
}
