package dev.verbena.shm;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;

/** The ring's two hand-overs. They are in the device's package to reach its real classes. */
public final class RingRaces {
  private RingRaces() {}

  @JCStressTest
  @State
  @Outcome(
      id = {"0", "7"},
      expect = Expect.ACCEPTABLE,
      desc = "No record yet, or all of it")
  @Outcome(expect = Expect.FORBIDDEN, desc = "A header with no body")
  public static class ARecordIsSeenWhole {
    private final SendArea area = SendAreas.fresh();

    @Actor
    public void write() {
      SendAreas.send(area, 8);
    }

    @Actor
    public void read(J_Result result) {
      result.r1 = SendAreas.hasRecord(area) ? SendAreas.body(area) - 1 : 0;
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = "1",
      expect = Expect.ACCEPTABLE,
      desc = "The body was read before its room was used again")
  @Outcome(expect = Expect.FORBIDDEN, desc = "The reader saw the next body")
  public static class RoomIsReusedOnlyAfterItWasRead {
    private final SendArea writers = SendAreas.fresh();
    private final SendArea readers = SendAreas.fresh();

    public RoomIsReusedOnlyAfterItWasRead() {
      SendAreas.send(writers, 1);
    }

    @Actor
    public void read(J_Result result) {
      result.r1 = SendAreas.body(writers);
      readers.setConsumed(16);
    }

    @Actor
    public void reuse() {
      if (readers.consumed() != 0) {
        SendAreas.send(writers, 2);
      }
    }
  }
}
