package dev.verbena.dat;

import com.google.errorprone.annotations.CheckReturnValue;
import java.util.Optional;
import java.util.Set;

/** A movable view (RMR) of part of a local region, with a key and privileges of its own. */
public interface RemoteMemoryRegion extends Handle {
  /**
   * Lends memory to an endpoint's peer, and ends the earlier loan. With a length of 0 it only ends
   * that. It counts as posting a request, and completes as {@link EventNumber#RMR_BIND_COMPLETION}.
   *
   * @return false, having changed nothing, if the endpoint's request dispatcher is full
   */
  @CheckReturnValue
  boolean bind(
      LocalTriplet memory,
      Set<Privilege> privileges,
      Endpoint endpoint,
      long cookie,
      CompletionFlags flags);

  /** Returns what the peer needs, if it is bound. It may be sent as soon as the bind is posted. */
  Optional<RemoteTriplet> remote();
}
