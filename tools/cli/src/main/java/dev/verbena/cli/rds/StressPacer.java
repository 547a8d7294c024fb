package dev.verbena.cli.rds;

import dev.verbena.cli.rds.Stress.Pace;
import java.util.concurrent.Phaser;

/** Says when one task of {@code rds-stress} may send requests. It never blocks. */
final class StressPacer {
  private enum Stage {
    FILLING,
    DRAINING,
    WAITING_FOR_OTHERS
  }

  private final Pace pace;
  private final Phaser bursts;
  private Stage stage = Stage.FILLING;
  private int burst;

  /** The tasks of one end are given the same phaser, with a party for each. */
  StressPacer(Pace pace, Phaser allTasks) {
    this.pace = pace;
    bursts = pace == Pace.BURSTS_TOGETHER ? allTasks : new Phaser(1);
  }

  boolean mayAsk() {
    if (stage == Stage.WAITING_FOR_OTHERS && bursts.getPhase() != burst) {
      stage = Stage.FILLING;
    }
    return stage == Stage.FILLING;
  }

  /** Notes a round of sends, and returns whether the next is due with no message to prompt it. */
  boolean sent(boolean allFull, boolean anyUnanswered) {
    if (stage == Stage.FILLING && allFull && pace != Pace.STEADY) {
      stage = Stage.DRAINING;
    } else if (stage == Stage.DRAINING && !anyUnanswered) {
      stage = Stage.WAITING_FOR_OTHERS;
      burst = bursts.arrive();
    }
    return stage == Stage.WAITING_FOR_OTHERS;
  }
}
