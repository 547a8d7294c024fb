package dev.verbena.runtime;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** One thread starts to wait as another brings the change. It must not sleep through that. */
@Outcome(id = "1", expect = Expect.ACCEPTABLE, desc = "It was woken")
@Outcome(expect = Expect.FORBIDDEN, desc = "A wake-up was lost")
public class WaitRaces {
  private static final long PATIENCE_NS = 5_000_000_000L;

  final Signal changed = new Signal();
  final SharedPoller poller = new SharedPoller(new Source());
  private final Semaphore bell = new Semaphore(0);
  private volatile boolean done;
  private boolean sourceChanges;

  WaitRaces() {}

  final void change() {
    done = true;
    changed.signalAll();
  }

  final int await(boolean polling) {
    long startNs = System.nanoTime();
    try {
      boolean held =
          polling
              ? poller.await(changed, () -> done, PATIENCE_NS)
              : changed.await(() -> done, PATIENCE_NS);
      return held && System.nanoTime() - startNs < PATIENCE_NS ? 1 : 0;
    } catch (InterruptedException _) {
      return -1;
    }
  }

  /** The waiter parks. */
  @JCStressTest
  @State
  public static class Parked extends WaitRaces {
    @Actor
    public void signal() {
      change();
    }

    @Actor
    public void sleep(I_Result result) {
      result.r1 = await(false);
    }
  }

  /** The waiter leads, and sleeps on the source. */
  @JCStressTest
  @State
  public static class Leading extends WaitRaces {
    @Actor
    public void signal() {
      change();
    }

    @Actor
    public void sleep(I_Result result) {
      result.r1 = await(true);
    }
  }

  /** The waiter follows a thread that leaves, and must then run the source itself. */
  @JCStressTest
  @State
  public static class Following extends WaitRaces {
    public Following() {
      super.sourceChanges = true;
    }

    @Actor
    public void leave() {
      if (poller.tryEnter()) {
        poller.exit();
      }
    }

    @Actor
    public void sleep(I_Result result) {
      result.r1 = await(true);
    }
  }

  private final class Source implements WorkSource {
    @Override
    public boolean poll() {
      if (sourceChanges) {
        change();
      }
      return sourceChanges;
    }

    @Override
    public void await(long timeoutNs) {
      try {
        var _ = bell.tryAcquire(timeoutNs, TimeUnit.NANOSECONDS);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public void wakeUp() {
      bell.release();
    }
  }
}
