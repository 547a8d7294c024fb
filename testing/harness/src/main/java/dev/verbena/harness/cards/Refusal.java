package dev.verbena.harness.cards;

/** Makes the call under way fail with an error number. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  final int errno;

  Refusal(int errno) {
    super(null, null, false, false);
    this.errno = errno;
  }

  static void unless(boolean allowed, int errno) {
    if (!allowed) {
      throw new Refusal(errno);
    }
  }

  /** Refuses a call that no correct program makes, and fails the test. */
  static void violationUnless(boolean allowed, String what) {
    if (!allowed) {
      throw new IllegalStateException(what);
    }
  }
}
