package dev.verbena.rds.engine;

/** What has happened between this node and a peer. */
public final class Counts {
  public long sent;
  public long retransmitted;
  public long received;
  public long duplicates;
  public long undeliverable;
  public long connections;
  public long restarts;

  void countSent(boolean again) {
    if (again) {
      retransmitted++;
    } else {
      sent++;
    }
  }
}
