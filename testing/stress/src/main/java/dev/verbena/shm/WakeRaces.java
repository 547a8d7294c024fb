package dev.verbena.shm;

import dev.verbena.core.Counter;
import dev.verbena.core.spi.Counters;
import dev.verbena.linux.Membarrier;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** One end goes to sleep as the other sends. It must see the record, or be woken. */
@Outcome(
    id = {"1, 0", "0, 1", "1, 1"},
    expect = Expect.ACCEPTABLE,
    desc = "Seen, or woken")
@Outcome(expect = Expect.FORBIDDEN, desc = "It sleeps beside a record")
public class WakeRaces {
  private static final int NO_SOCKET = -1;

  private final SendArea senders = SendAreas.fresh();
  private final SendArea sleepers = SendAreas.fresh();
  private final Counters counters = new Counters();
  private final Doorbell sender = new Doorbell(senders, sleepers, NO_SOCKET, true, counters);
  private final Doorbell sleeper = new Doorbell(sleepers, senders, NO_SOCKET, true, counters);

  WakeRaces(int roundsOfWork) {
    if (!Membarrier.isAvailable()) {
      throw new IllegalStateException("These races need membarrier(2)");
    }
    for (int i = 0; i < roundsOfWork; i++) {
      sleeper.worked();
    }
  }

  final long sendAndCountWakeUps() {
    SendAreas.send(senders, 1);
    sender.ring(Doorbell.REQUESTS);
    return counters.get(Counter.WAKEUPS);
  }

  final long listenAndLook() {
    sleeper.listen(Doorbell.REQUESTS);
    return SendAreas.hasRecord(senders) ? 1 : 0;
  }

  /** Each end has a fence. */
  @JCStressTest
  @State
  public static class AfterIdling extends WakeRaces {
    public AfterIdling() {
      super(0);
    }

    @Actor
    public void send(JJ_Result result) {
      result.r1 = sendAndCountWakeUps();
    }

    @Actor
    public void sleep(JJ_Result result) {
      result.r2 = listenAndLook();
    }
  }

  /** The sender has no fence, and the sleeper makes up for it. */
  @JCStressTest
  @State
  public static class AfterSpinning extends WakeRaces {
    public AfterSpinning() {
      super(1000);
    }

    @Actor
    public void send(JJ_Result result) {
      result.r1 = sendAndCountWakeUps();
    }

    @Actor
    public void sleep(JJ_Result result) {
      result.r2 = listenAndLook();
    }
  }
}
