package dev.verbena.dat.provider;

import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.DtoStatus;
import dev.verbena.dat.DtoType;
import dev.verbena.dat.EndpointAttributes;
import dev.verbena.dat.LocalTriplet;
import java.util.ArrayList;
import java.util.List;

/** The receives that an endpoint takes before it has a connection. Needs the adapter's lock. */
final class EarlyReceives {
  private record Receive(List<LocalTriplet> segments, long cookie) {}

  private final List<Receive> held = new ArrayList<>();

  boolean add(
      List<LocalTriplet> segments, long cookie, ZoneImpl zone, EndpointAttributes attributes) {
    Errors.checkRange(
        segments.size(),
        0,
        attributes.maxSegments(),
        "The number of segments",
        Subtype.INVALID_ARG1);
    for (LocalTriplet each : segments) {
      LocalRegionImpl.part(each.region(), each.offset(), each.length(), true, zone, 0);
    }
    return held.size() < attributes.maxReceives()
        && held.add(new Receive(List.copyOf(segments), cookie));
  }

  void checkFit(EndpointAttributes attributes) {
    if (held.size() > attributes.maxReceives()
        || held.stream().anyMatch(receive -> receive.segments.size() > attributes.maxSegments())) {
      throw Errors.invalidParameter(
          Subtype.INVALID_ARG1,
          "The receives that are posted do not fit the new attributes",
          "Modify the endpoint before posting to it.");
    }
  }

  void moveTo(Link link) {
    for (Receive receive : held) {
      try {
        link.receives.post(receive.segments, receive.cookie);
      } catch (DatException freed) {
        fail(link.endpoint, receive, DtoStatus.LOCAL_PROTECTION, freed);
      }
    }
    held.clear();
  }

  void flush(EndpointImpl endpoint) {
    for (Receive receive : held) {
      DatException failure =
          new DatException(
              DatException.Type.ABORT,
              Subtype.NO_SUBTYPE,
              "The endpoint was freed before it connected",
              "The receive's buffer is untouched, and can be used again.");
      fail(endpoint, receive, DtoStatus.FLUSHED, failure);
    }
    held.clear();
  }

  private static void fail(
      EndpointImpl endpoint, Receive receive, DtoStatus status, DatException failure) {
    endpoint
        .wiring
        .receives()
        .deliver(Notice.failed(endpoint, receive.cookie, DtoType.RECEIVE, status, failure));
  }
}
