package dev.verbena.dat.provider;

/** How long a waiter spins before it sleeps. */
final class Spin {
  /** About what it costs to sleep and be woken. With one core, spinning only delays the peer. */
  static final long NS = Runtime.getRuntime().availableProcessors() > 1 ? 50_000 : 0;

  static final int POLLS_PER_CLOCK_READ = 32;

  private Spin() {}

  static void checkInterrupt() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }
}
