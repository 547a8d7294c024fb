package dev.verbena.dat;

import dev.verbena.dat.DatException.Subtype;

/** An endpoint's attributes. Immutable: each setter returns a changed copy. */
public final class EndpointAttributes {
  private static final EndpointAttributes DEFAULTS = new EndpointAttributes(128, 128, 1, 4, false);

  private final int maxRequests;
  private final int maxReceives;
  private final int maxSegments;
  private final int maxRdmaReads;
  private final boolean solicitedWait;

  private EndpointAttributes(
      int maxRequests, int maxReceives, int maxSegments, int maxRdmaReads, boolean solicitedWait) {
    this.maxRequests = positive(maxRequests, "maxRequests");
    this.maxReceives = positive(maxReceives, "maxReceives");
    this.maxSegments = positive(maxSegments, "maxSegments");
    this.maxRdmaReads = positive(maxRdmaReads, "maxRdmaReads");
    this.solicitedWait = solicitedWait;
  }

  /** Returns the defaults. */
  public static EndpointAttributes defaults() {
    return DEFAULTS;
  }

  /** Sets {@code max_request_dtos}. The default is 128. */
  public EndpointAttributes maxRequests(int count) {
    return new EndpointAttributes(count, maxReceives, maxSegments, maxRdmaReads, solicitedWait);
  }

  /** Returns the depth of the request queue. */
  public int maxRequests() {
    return maxRequests;
  }

  /** Sets {@code max_recv_dtos}. The default is 128. */
  public EndpointAttributes maxReceives(int count) {
    return new EndpointAttributes(maxRequests, count, maxSegments, maxRdmaReads, solicitedWait);
  }

  /** Returns the depth of the receive queue. */
  public int maxReceives() {
    return maxReceives;
  }

  /** Sets {@code max_request_iov} and {@code max_recv_iov}. The default is 1. */
  public EndpointAttributes maxSegments(int count) {
    return new EndpointAttributes(maxRequests, maxReceives, count, maxRdmaReads, solicitedWait);
  }

  /** Returns how many segments a transfer may have. */
  public int maxSegments() {
    return maxSegments;
  }

  /** Sets {@code max_rdma_read_in} and {@code max_rdma_read_out}. The default is 4. */
  public EndpointAttributes maxRdmaReads(int count) {
    return new EndpointAttributes(maxRequests, maxReceives, maxSegments, count, solicitedWait);
  }

  /** Returns how many reads and atomics may be on the wire; more wait their turn. */
  public int maxRdmaReads() {
    return maxRdmaReads;
  }

  /**
   * Lets only a failure, or a message sent with {@link CompletionFlags#SOLICITED_WAIT}, wake a
   * thread that sleeps on the receive dispatcher. That dispatcher may then serve only such
   * receives.
   */
  public EndpointAttributes solicitedWait(boolean only) {
    return new EndpointAttributes(maxRequests, maxReceives, maxSegments, maxRdmaReads, only);
  }

  /** Returns whether only solicited messages wake. */
  public boolean solicitedWait() {
    return solicitedWait;
  }

  private static int positive(int value, String name) {
    if (value < 1) {
      throw new DatException(
          DatException.Type.INVALID_PARAMETER,
          Subtype.INVALID_ARG1,
          name + " is " + value,
          "Make it at least 1.");
    }
    return value;
  }
}
