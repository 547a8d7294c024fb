package dev.verbena.cli.rds;

import dev.verbena.cli.rds.Stress.Flag;
import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Background;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.rds.RdsNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Phaser;
import java.util.function.BooleanSupplier;

/** One end of a run of {@code rds-stress}: starts its tasks, watches them, and ends them. */
final class StressRun {
  private static final Duration LOOK_EVERY = Duration.ofMillis(20);

  /**
   * How this end may stop in the middle of its requests.
   *
   * @param afterSeconds 0 is never
   * @param cancelsAtCtrlC whether Ctrl-C does so too, and each cancel is shown
   */
  record Abort(int afterSeconds, boolean cancelsAtCtrlC) {}

  private final Stress stress;
  private final Abort abort;
  private final StressControl control;
  private final StressReport report;
  private final List<StressTask> tasks = new ArrayList<>();
  private final List<CompletableFuture<Boolean>> running = new ArrayList<>();
  private final CompletableFuture<Boolean> failure = new CompletableFuture<>();
  private long heard;
  private long heardAtNs = System.nanoTime();
  private boolean interrupted;

  /** Binds the tasks' sockets. */
  StressRun(
      Stress stress,
      RdsNode node,
      StressControl control,
      boolean active,
      StressReport.Extras extras,
      Abort abort) {
    this.abort = abort;
    this.stress = stress;
    this.control = control;
    int least = StressHeader.bytes(node.address());
    UsageException.require(
        Math.min(stress.request(), stress.answer()) >= least,
        "On IPv6, -q and -a must be at least " + least + " bytes");
    report = new StressReport(stress, extras);
    Phaser bursts = new Phaser(stress.tasks());
    for (int i = 1; i <= stress.tasks(); i++) {
      tasks.add(
          new StressTask(
              stress,
              node.bind(stress.port() + i),
              control.peer().getAddress(),
              active || !stress.has(Flag.ONE_WAY),
              new StressPacer(stress.later().pace(), bursts),
              report));
    }
  }

  /** Runs as the active end, for so long after the peer's first message; zero is until Ctrl-C. */
  void drive(Duration time) throws InterruptedException, ExecutionException {
    control.propose(stress);
    try {
      start();
      long startNs = System.nanoTime();
      measure(
          () -> control.isClosed() || (time.isPositive() && since(startNs) >= time.toNanos()),
          () -> {
            settle();
            if (control.isClosed()) {
              throw Failures.leftEarly(control.peer());
            }
            control.finish();
            await(control::isClosed);
          });
    } finally {
      stop();
    }
  }

  /** Runs as the passive end, until the active one ends the run. */
  void follow() throws InterruptedException, ExecutionException {
    control.agree();
    long startNs = System.nanoTime();
    try {
      start();
      measure(
          () -> control.isFinishing() || control.isClosed(),
          () -> {
            if (control.isFinishing()) {
              settle();
            } else if (!interrupted
                && since(startNs) < Duration.ofSeconds(stress.seconds()).toNanos()) {
              // A close is also how rds-tools ends a run, but only after the run's time.
              throw Failures.leftEarly(control.peer());
            }
          });
    } finally {
      stop();
    }
  }

  private interface Ending {
    void run() throws InterruptedException, ExecutionException;
  }

  /** Starts the tasks, and waits for the peer's, which in rds-tools start two seconds later. */
  private void start() throws InterruptedException, ExecutionException {
    heardAtNs = System.nanoTime();
    for (StressTask task : tasks) {
      running.add(
          Background.start(task::run)
              .exceptionally(thrown -> failure.completeExceptionally(thrown)));
    }
    await(() -> report.received() > 0 || control.isClosed());
    if (report.received() == 0) {
      throw Failures.leftEarly(control.peer());
    }
    report.start();
  }

  private void measure(BooleanSupplier isOver, Ending ending)
      throws InterruptedException, ExecutionException {
    long startNs = System.nanoTime();
    try {
      await(
          () -> {
            report.tick();
            if (abort.afterSeconds > 0 && since(startNs) >= abort.afterSeconds * 1_000_000_000L) {
              throw new RdmaException(
                  Reason.TIMED_OUT,
                  "The run was aborted after " + abort.afterSeconds + " s",
                  "Leave out --abort-after to let it finish.");
            }
            return isOver.getAsBoolean();
          });
    } catch (InterruptedException e) {
      if (abort.cancelsAtCtrlC) {
        throw e;
      }
      // Ctrl-C ends the run as its time does.
      interrupted = true;
    }
    String average = report.average();
    ending.run();
    halt();
    report.finish(average);
  }

  private void settle() throws InterruptedException, ExecutionException {
    tasks.forEach(StressTask::stopAsking);
    await(() -> control.isClosed() || tasks.stream().allMatch(StressTask::isSettled));
  }

  /** Waits for a condition, and fails if a task does or the peer falls silent. */
  private void await(BooleanSupplier condition) throws InterruptedException, ExecutionException {
    do {
      if (heard != report.received()) {
        heard = report.received();
        heardAtNs = System.nanoTime();
      } else if (since(heardAtNs) > NodeChoice.PATIENCE.toNanos()) {
        for (StressTask task : tasks) {
          task.checkDelivery();
        }
        throw new RdmaException(
            Reason.TIMED_OUT,
            "No message has come from %s for %d seconds"
                .formatted(Addresses.text(control.peer()), NodeChoice.PATIENCE.toSeconds()),
            "Check that it runs, on the same carrier and carrier port.");
      }
    } while (!Background.ends(failure, LOOK_EVERY) && !condition.getAsBoolean());
  }

  private void halt() {
    tasks.forEach(StressTask::stop);
    running.forEach(CompletableFuture::join);
  }

  private void stop() {
    halt();
    for (StressTask task : tasks) {
      try {
        task.cancel(abort.cancelsAtCtrlC);
      } catch (RdmaException _) {
        // A socket first throws what has failed since the end of the run.
        task.cancel(abort.cancelsAtCtrlC);
      }
    }
  }

  private static long since(long startNs) {
    return System.nanoTime() - startNs;
  }
}
