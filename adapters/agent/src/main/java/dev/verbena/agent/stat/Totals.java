package dev.verbena.agent.stat;

import dev.verbena.agent.boot.FastPath;
import java.util.HashSet;
import java.util.Set;

/** The counts of all fast paths, open and closed. */
public final class Totals {
  private static final Set<FastPath> OPEN = new HashSet<>();
  private static long moved;
  private static long sentByClosed;
  private static long receivedByClosed;

  private Totals() {}

  public static synchronized void moved(FastPath path) {
    OPEN.add(path);
    moved++;
  }

  static synchronized long moved() {
    return moved;
  }

  public static synchronized void released(FastPath path) {
    OPEN.remove(path);
    sentByClosed += path.bytesSent();
    receivedByClosed += path.bytesReceived();
  }

  public static synchronized int open() {
    return OPEN.size();
  }

  static synchronized long sent() {
    return sentByClosed + OPEN.stream().mapToLong(FastPath::bytesSent).sum();
  }

  static synchronized long received() {
    return receivedByClosed + OPEN.stream().mapToLong(FastPath::bytesReceived).sum();
  }
}
