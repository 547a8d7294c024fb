package dev.verbena.cli.support;

/** The arguments are wrong, in a way that the parser cannot see. The command exits with 2. */
public final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UsageException(String message) {
    super(message);
  }

  /** Throws with the message unless the condition holds. */
  public static void require(boolean condition, String message) {
    if (!condition) {
      throw new UsageException(message);
    }
  }
}
