package dev.verbena.soft;

import dev.verbena.linux.Membarrier;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** A thread takes the lock from the one that it has just become biased to. */
@JCStressTest
@State
@Outcome(id = "608", expect = Expect.ACCEPTABLE, desc = "Every increment counted")
@Outcome(expect = Expect.FORBIDDEN, desc = "Both were inside")
public class LockRace {
  private final BiasedLock lock =
      new BiasedLock(Membarrier.isAvailable() ? Membarrier::thisProcess : null);
  private volatile boolean biased;
  private int count;

  @Actor
  public void own() {
    add(300);
    biased = true;
    add(300);
  }

  @Actor
  public void steal() {
    for (int i = 0; i < 1000 && !biased; i++) {
      Thread.onSpinWait();
    }
    add(8);
  }

  @Arbiter
  public void total(I_Result result) {
    result.r1 = count;
  }

  private void add(int times) {
    for (int i = 0; i < times; i++) {
      lock.lock();
      count++;
      lock.unlock();
    }
  }
}
