package dev.verbena.dat.provider;

import dev.verbena.core.RdmaException;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DtoStatus;
import dev.verbena.dat.DtoType;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EventNumber;
import dev.verbena.dat.Handle;
import dev.verbena.dat.RemoteMemoryRegion;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Any event but a transfer that succeeded. These are rare, and may allocate. */
final class Notice {
  final EventNumber number;
  @Nullable Handle handle;
  @Nullable Endpoint endpoint;
  @Nullable DatException failure;
  @Nullable Object payload;
  @Nullable DtoType type;

  /** Set if it has a cookie. */
  @Nullable DtoStatus status;

  long cookie;
  byte[] privateData = new byte[0];

  /** Whether it must come after the completions that are waiting. */
  boolean endsConnection;

  private Notice(EventNumber number) {
    this.number = number;
  }

  static Notice about(EventNumber number, Handle handle, @Nullable DatException failure) {
    Notice notice = new Notice(number);
    notice.handle = handle;
    notice.endpoint = handle instanceof Endpoint endpoint ? endpoint : null;
    notice.failure = failure;
    return notice;
  }

  static Notice software(Object payload) {
    Notice notice = new Notice(EventNumber.SOFTWARE);
    notice.payload = Objects.requireNonNull(payload);
    return notice;
  }

  static Notice bound(RemoteMemoryRegion region, Endpoint endpoint, long cookie) {
    Notice notice = about(EventNumber.RMR_BIND_COMPLETION, region, null);
    notice.endpoint = endpoint;
    notice.status = DtoStatus.SUCCESS;
    notice.cookie = cookie;
    return notice;
  }

  static Notice failed(
      Endpoint endpoint, long cookie, DtoType type, DtoStatus status, DatException failure) {
    Notice notice = about(EventSlot.numberOf(type), endpoint, failure);
    notice.type = type;
    notice.status = status;
    notice.cookie = cookie;
    return notice;
  }

  static Notice established(Endpoint endpoint, byte[] privateData) {
    Notice notice = about(EventNumber.CONNECTION_ESTABLISHED, endpoint, null);
    notice.privateData = privateData;
    return notice;
  }

  /** Says how a connection, or the attempt at one, ended. */
  static Notice ended(Link link, boolean active, boolean asked) {
    RdmaException cause = link.connection.failure().orElse(null);
    Notice notice;
    if (link.brokenBy != null) {
      notice = about(EventNumber.CONNECTION_BROKEN, link.endpoint, link.brokenBy);
    } else if (cause == null || (asked && !link.announced)) {
      notice = about(EventNumber.CONNECTION_DISCONNECTED, link.endpoint, null);
    } else if (link.announced) {
      notice = about(EventNumber.CONNECTION_BROKEN, link.endpoint, Errors.translate(cause));
    } else if (active) {
      notice = turnedAway(link.endpoint, cause);
    } else {
      notice =
          about(
              EventNumber.CONNECTION_ACCEPT_COMPLETION_ERROR,
              link.endpoint,
              Errors.translate(cause));
    }
    notice.endsConnection = true;
    return notice;
  }

  private static Notice turnedAway(Endpoint endpoint, RdmaException cause) {
    byte[] answer = Wire.rejectedWith(cause.privateData());
    EventNumber number =
        switch (cause.reason()) {
          case TIMED_OUT -> EventNumber.CONNECTION_TIMED_OUT;
          case UNREACHABLE, ADDRESS_UNAVAILABLE -> EventNumber.CONNECTION_UNREACHABLE;
          default ->
              answer == null
                  ? EventNumber.CONNECTION_NON_PEER_REJECTED
                  : EventNumber.CONNECTION_PEER_REJECTED;
        };
    Notice notice = about(number, endpoint, Errors.translate(cause));
    if (answer != null) {
      notice.privateData = answer;
    }
    return notice;
  }
}
