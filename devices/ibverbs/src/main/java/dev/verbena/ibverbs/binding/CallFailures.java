package dev.verbena.ibverbs.binding;

import static dev.verbena.ibverbs.binding.Constants.EFAULT;
import static dev.verbena.ibverbs.binding.Constants.EIO;
import static dev.verbena.ibverbs.binding.Constants.ENXIO;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.linux.Errno;

/** Words the error numbers that mean something special when verbs return them. */
public final class CallFailures {
  private CallFailures() {}

  /** Words a failed call. The action is what could not be done, to follow "Cannot". */
  public static RdmaException of(String action, int errno) {
    String problem = "Cannot " + action + ": " + Errno.text(errno);
    return switch (errno) {
      // The kernel gives EPERM for a limit of 0. Queues are locked in memory, as regions are.
      case Errno.ENOMEM, Errno.EPERM ->
          Diagnosis.ofThisHost()
              .lockedMemoryFailure(problem)
              .orElseGet(() -> Errno.failure(action, errno));
      case EIO, ENXIO, Errno.ENODEV ->
          new RdmaException(
              Reason.DEVICE_UNAVAILABLE,
              problem,
              "The card was removed or reset: close the device, run 'verbena doctor', and open it again.");
      case Errno.EOPNOTSUPP ->
          new RdmaException(
              Reason.UNSUPPORTED, problem, "This card or its driver cannot do it; use another.");
      default -> Errno.failure(action, errno);
    };
  }

  public static RdmaException ofRegistration(long size, int errno) {
    String action = "register " + size + " bytes with the card";
    if (errno != EFAULT) {
      return of(action, errno);
    }
    return new RdmaException(
        Reason.UNSUPPORTED,
        "Cannot " + action + ": the kernel will not pin this memory",
        "Linux 6.5 and later refuse a writable mapping of a file on disk: map the file read-only,"
            + " put it on tmpfs or hugetlbfs, or copy it into an allocated region.");
  }

  public static RdmaException ofQueue(String what, int errno) {
    if (errno != Errno.EINVAL) {
      return of("make " + what, errno);
    }
    return new RdmaException(
        Reason.LIMIT_EXCEEDED,
        "The card will not make " + what,
        "Its limits hold one at a time: lower the depths, maxPieces or maxInline.");
  }

  public static RdmaException noOnDemandPaging(String device) {
    return new RdmaException(
        Reason.UNSUPPORTED,
        "The " + device + " device has no on-demand paging for this memory",
        "Leave out Access.ON_DEMAND, and see that the region fits 'ulimit -l'.");
  }

  public static RdmaException noReliableConnections(String card, boolean efa) {
    return new RdmaException(
        Reason.UNSUPPORTED,
        efa
            ? "The card " + card + " is an EFA, which is not served: it has no reliable connections"
            : "The card " + card + " is not served: it is neither InfiniBand, RoCE nor iWARP",
        "Use the iwarp device, which works wherever TCP does. An automatic choice does so.");
  }

  public static RdmaException cardLost(String card) {
    return new RdmaException(
        Reason.DEVICE_UNAVAILABLE,
        "The card " + card + " was removed or has failed",
        "Close the device, look in the kernel's log, and open it again once the card is back.");
  }
}
