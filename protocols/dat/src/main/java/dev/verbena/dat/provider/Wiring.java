package dev.verbena.dat.provider;

import dev.verbena.core.Limit;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.EndpointAttributes;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.EventStream;
import dev.verbena.dat.ProtectionZone;
import dev.verbena.dat.SharedReceiveQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects that an endpoint is made from. */
record Wiring(
    ZoneImpl zone,
    DispatcherImpl receives,
    DispatcherImpl requests,
    DispatcherImpl connections,
    @Nullable SharedQueueImpl shared) {

  static Wiring of(
      AdapterImpl adapter,
      ProtectionZone zone,
      EventDispatcher receives,
      EventDispatcher requests,
      EventDispatcher connections,
      @Nullable SharedReceiveQueue shared) {
    Wiring wiring =
        new Wiring(
            adapter.sibling(ZoneImpl.class, zone),
            adapter.sibling(DispatcherImpl.class, receives),
            adapter.sibling(DispatcherImpl.class, requests),
            adapter.sibling(DispatcherImpl.class, connections),
            shared == null ? null : adapter.sibling(SharedQueueImpl.class, shared));
    wiring.receives.checkStream(EventStream.DTO, Subtype.INVALID_HANDLE_EVD_RECV);
    wiring.requests.checkStream(EventStream.DTO, Subtype.INVALID_HANDLE_EVD_REQUEST);
    wiring.connections.checkStream(EventStream.CONNECTION, Subtype.INVALID_HANDLE_EVD_CONN);
    if (wiring.shared != null && wiring.shared.zone != wiring.zone) {
      throw new DatException(
          DatException.Type.PROTECTION_VIOLATION,
          Subtype.NO_SUBTYPE,
          "The shared receive queue is in another protection zone",
          "Make the queue and its endpoints in one zone.");
    }
    return wiring;
  }

  /** Checks an endpoint's attributes against the adapter, and the dispatchers' other endpoints. */
  void configure(EndpointImpl endpoint, EndpointAttributes attributes) {
    Rails rails = zone.adapter.rails;
    long depth = rails.limit(Limit.QUEUE_DEPTH);
    Errors.checkRange(attributes.maxRequests(), 1, depth, "maxRequests", Subtype.NO_SUBTYPE);
    Errors.checkRange(attributes.maxReceives(), 1, depth, "maxReceives", Subtype.NO_SUBTYPE);
    Errors.checkRange(
        attributes.maxSegments(), 1, rails.limit(Limit.PIECES), "maxSegments", Subtype.NO_SUBTYPE);
    boolean solicited = attributes.solicitedWait();
    if (solicited && receives == requests) {
      throw mixedWaking(true);
    }
    checkWaking(requests, endpoint, false);
    checkWaking(receives, endpoint, solicited);
    requests.setSolicitedOnly(false);
    receives.setSolicitedOnly(solicited);
  }

  Stream<Node> parts() {
    return Stream.concat(
        Stream.of(zone, receives, requests, connections), Stream.ofNullable(shared));
  }

  /** Checks that the other endpoints of a dispatcher agree on what wakes a sleeper. */
  private static void checkWaking(
      DispatcherImpl dispatcher, EndpointImpl endpoint, boolean solicited) {
    if (solicited != dispatcher.isSolicitedOnly()
        && dispatcher.users(EndpointImpl.class).stream()
            .anyMatch(
                other ->
                    other != endpoint
                        && (other.wiring.receives == dispatcher
                            || other.wiring.requests == dispatcher))) {
      throw mixedWaking(!solicited);
    }
  }

  private static DatException mixedWaking(boolean solicited) {
    return new DatException(
        DatException.Type.INVALID_STATE,
        solicited
            ? Subtype.INVALID_STATE_EVD_CONFIG_SOLICITED
            : Subtype.INVALID_STATE_EVD_CONFIG_NOTIFY,
        "One dispatcher cannot wake both for all completions and for solicited ones alone",
        "Give the receives of endpoints with solicitedWait a dispatcher of their own.");
  }
}
