package dev.verbena.agent.boot;

/** One socket's registration with one selector. */
final class Interest {
  final Watch watch;
  final TrackedSocket socket;

  /** Whether the selector reports input. */
  volatile boolean reading;

  /** Whether the selector polls the fast path. If not, the path is armed. */
  volatile boolean listed;

  // Guarded by the watch.
  long lastReadyNs;
  long reportedInRound;
  int reportedAt;

  Interest(Watch watch, TrackedSocket socket) {
    this.watch = watch;
    this.socket = socket;
  }
}
