package dev.verbena.dat;

/** A failure: DAT's return type and subtype for programs, the cause and the remedy for people. */
public final class DatException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The return types that can arise, under their C names less {@code DAT_}. */
  public enum Type {
    ABORT,
    CONN_QUAL_IN_USE,
    INSUFFICIENT_RESOURCES,
    INTERNAL_ERROR,
    INVALID_HANDLE,
    INVALID_PARAMETER,
    INVALID_STATE,
    LENGTH_ERROR,
    MODEL_NOT_SUPPORTED,
    PROVIDER_NOT_FOUND,
    PRIVILEGES_VIOLATION,
    PROTECTION_VIOLATION,
    TIMEOUT_EXPIRED,
    PROVIDER_ALREADY_REGISTERED,
    INVALID_ADDRESS
  }

  /** The subtypes, likewise. {@code INVALID_ARG} counts the Java method's arguments. */
  public enum Subtype {
    NO_SUBTYPE,
    RESOURCE_MEMORY,
    RESOURCE_DEVICE,
    INVALID_HANDLE_IA,
    INVALID_HANDLE_EP,
    INVALID_HANDLE_LMR,
    INVALID_HANDLE_RMR,
    INVALID_HANDLE_PZ,
    INVALID_HANDLE_PSP,
    INVALID_HANDLE_RSP,
    INVALID_HANDLE_CR,
    INVALID_HANDLE_CNO,
    INVALID_HANDLE_EVD_CR,
    INVALID_HANDLE_EVD_REQUEST,
    INVALID_HANDLE_EVD_RECV,
    INVALID_HANDLE_EVD_CONN,
    INVALID_HANDLE_SRQ,
    INVALID_HANDLE1,
    INVALID_ARG1,
    INVALID_ARG2,
    INVALID_ARG3,
    INVALID_STATE_EP_UNCONNECTED,
    INVALID_STATE_EP_ACTCONNPENDING,
    INVALID_STATE_EP_PASSCONNPENDING,
    INVALID_STATE_EP_CONNECTED,
    INVALID_STATE_EP_DISCONNECTED,
    INVALID_STATE_EP_RESERVED,
    INVALID_STATE_EP_COMPLPENDING,
    INVALID_STATE_EP_DISCPENDING,
    INVALID_STATE_CNO_IN_USE,
    INVALID_STATE_EVD_UNWAITABLE,
    INVALID_STATE_EVD_IN_USE,
    INVALID_STATE_EVD_CONFIG_NOTIFY,
    INVALID_STATE_EVD_CONFIG_SOLICITED,
    INVALID_STATE_EVD_WAITER,
    INVALID_STATE_EVD_ASYNC,
    INVALID_STATE_IA_IN_USE,
    INVALID_STATE_LMR_IN_USE,
    INVALID_STATE_PZ_IN_USE,
    INVALID_STATE_SRQ_IN_USE,
    PRIVILEGES_WRITE,
    PROTECTION_READ,
    PROTECTION_WRITE,
    INVALID_ADDRESS_UNSUPPORTED,
    INVALID_ADDRESS_UNREACHABLE,
    INVALID_ADDRESS_MALFORMED,
    NAME_NOT_REGISTERED,
    MAJOR_NOT_FOUND,
    MINOR_NOT_FOUND,
    THREAD_SAFETY_NOT_FOUND
  }

  private final Type type;
  private final Subtype subtype;
  private final String problem;
  private final String remedy;

  /**
   * Describes a failure.
   *
   * @param problem what went wrong, with no full stop
   * @param remedy what to do about it, in whole sentences
   */
  public DatException(Type type, Subtype subtype, String problem, String remedy) {
    super(
        "%s (DAT_%s%s). %s"
            .formatted(
                problem, type, subtype == Subtype.NO_SUBTYPE ? "" : ", DAT_" + subtype, remedy));
    this.type = type;
    this.subtype = subtype;
    this.problem = problem;
    this.remedy = remedy;
  }

  /** Returns the return type. */
  public Type type() {
    return type;
  }

  /** Returns the subtype. */
  public Subtype subtype() {
    return subtype;
  }

  /** Returns what went wrong. */
  public String problem() {
    return problem;
  }

  /** Returns what to do about it. */
  public String remedy() {
    return remedy;
  }
}
