package dev.verbena.sdp.protocol;

/** The peer sent something that the protocol forbids. The message is a clause that says what. */
public final class Violation extends Exception {
  private static final long serialVersionUID = 1;

  Violation(String what) {
    super(what);
  }

  static void unless(boolean condition, String what) throws Violation {
    if (!condition) {
      throw new Violation(what);
    }
  }
}
