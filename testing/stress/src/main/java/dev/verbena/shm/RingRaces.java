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
    private final Lane lane = Lanes.fresh();

    @Actor
    public void write() {
      Lanes.send(lane, 8);
    }

    @Actor
    public void read(J_Result result) {
      result.r1 = Lanes.hasRecord(lane) ? Lanes.body(lane) - 1 : 0;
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
    private final Lane writers = Lanes.fresh();
    private final Lane readers = Lanes.fresh();

    public RoomIsReusedOnlyAfterItWasRead() {
      Lanes.send(writers, 1);
    }

    @Actor
    public void read(J_Result result) {
      result.r1 = Lanes.body(writers);
      readers.setConsumed(16);
    }

    @Actor
    public void reuse() {
      if (readers.consumed() != 0) {
        Lanes.send(writers, 2);
      }
    }
  }
}
