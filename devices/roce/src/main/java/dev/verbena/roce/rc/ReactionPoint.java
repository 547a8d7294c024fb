package dev.verbena.roce.rc;

/**
 * Limits the rate of a responder's answers while congestion notifications come, as cards do with
 * DCQCN (SIGCOMM 2015). A period with a notification cuts the rate, by more the more such periods
 * there have been. Each period without one goes half of the way back, and after five the aim rises
 * too.
 *
 * <p>Software has no line rate to start from, so the first period measures one. Rates are in
 * packets a nanosecond.
 */
final class ReactionPoint {
  private static final long PERIOD_NS = 500_000;
  private static final long TURN_NS = 100_000;

  /** A sender that pauses this long starts again with no limit. */
  private static final long IDLE_NS = 20_000_000;

  private static final double LEAST_RATE = 1.0 / 250_000;
  private static final double GAIN = 1.0 / 16;
  private static final int RECOVERY_PERIODS = 5;

  final Pacer pacer = new Pacer();

  private boolean active;
  private boolean notified;
  private long startNs;
  private long packets;
  private int calmPeriods;
  private double alpha;
  private double rate;
  private double target;

  boolean isActive() {
    return active;
  }

  void notify(long nowNs) {
    notified = true;
    if (!active) {
      active = true;
      startNs = nowNs;
      packets = 0;
      alpha = 0.25;
      rate = Double.POSITIVE_INFINITY;
    }
  }

  /** While it is active: returns how many packets may leave now. */
  int allowance(long nowNs) {
    pacer.update(nowNs);
    return pacer.isHolding() ? 0 : (int) Math.max(1, rate * TURN_NS);
  }

  /** While it is active: notes packets that left. */
  void sent(int count, long nowNs) {
    if (count == 0) {
      return;
    }
    long elapsedNs = nowNs - startNs;
    if (elapsedNs > IDLE_NS) {
      active = false;
    } else if (elapsedNs >= PERIOD_NS) {
      endPeriod((double) packets / elapsedNs);
      startNs = nowNs;
      packets = 0;
    }
    packets += count;
    if (active) {
      pacer.spend((long) (count / rate), false, nowNs);
    }
  }

  private void endPeriod(double achieved) {
    if (notified) {
      if (Double.isInfinite(rate)) {
        rate = achieved;
        target = rate;
      } else if (calmPeriods > 0) {
        // Cuts in a row are for one queue that drains, so the aim stays at what came before them.
        target = rate;
      }
      rate = Math.max(LEAST_RATE, rate * (1 - alpha / 2));
      calmPeriods = 0;
    } else {
      // Equal steps bring senders to equal shares.
      target += LEAST_RATE * (1L << Math.clamp(++calmPeriods - RECOVERY_PERIODS, 0, 20));
      rate = (rate + target) / 2;
      active = calmPeriods <= RECOVERY_PERIODS || rate < 4 * achieved;
    }
    alpha += GAIN * ((notified ? 1 : 0) - alpha);
    notified = false;
  }
}
