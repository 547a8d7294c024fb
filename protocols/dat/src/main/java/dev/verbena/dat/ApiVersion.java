package dev.verbena.dat;

/**
 * A version of the API, as the registry names it.
 *
 * @param kernel whether it is kDAPL's, which no program can open
 * @param major the major number
 * @param minor the minor number
 */
public record ApiVersion(boolean kernel, int major, int minor) {
  /** uDAPL 1.2. */
  public static final ApiVersion V1_2 = new ApiVersion(false, 1, 2);

  /** uDAPL 2.0. */
  public static final ApiVersion V2_0 = new ApiVersion(false, 2, 0);

  /** Returns the form that {@code dat.conf} has, such as {@code u2.0}. */
  @Override
  public String toString() {
    return (kernel ? "k" : "u") + major + "." + minor;
  }
}
