package dev.verbena.dat.provider;

import dev.verbena.dat.ConnectionRequest;
import dev.verbena.dat.DatEvent;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.DtoStatus;
import dev.verbena.dat.DtoType;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EventNumber;
import dev.verbena.dat.Handle;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds a transfer that succeeded in its own fields, and any other event as a {@link Notice}. */
public final class EventSlot implements DatEvent {
  private static final DtoType[] TYPES = DtoType.values();

  // A reference costs the collector's barrier to store, so these two are stored only on a change.
  private @Nullable Endpoint endpoint;
  private @Nullable Notice notice;
  private int type;
  private int immediate;
  private long cookie;
  private long length;

  public EventSlot() {}

  static EventNumber numberOf(DtoType type) {
    return type.ordinal() <= DtoType.RECEIVE.ordinal()
        ? EventNumber.DTO_COMPLETION
        : EventNumber.EXTENSION_COMPLETION;
  }

  void set(Endpoint endpoint, DtoType type, long cookie, long length, int immediate) {
    if (this.endpoint != endpoint) {
      this.endpoint = endpoint;
    }
    if (notice != null) {
      notice = null;
    }
    this.type = type.ordinal();
    this.cookie = cookie;
    this.length = length;
    this.immediate = immediate;
  }

  void set(Notice notice) {
    this.notice = notice;
  }

  void copy(EventSlot other) {
    if (other.notice != null) {
      set(other.notice);
    } else {
      set(other.endpoint(), TYPES[other.type], other.cookie, other.length, other.immediate);
    }
  }

  public int immediate() {
    if (type() != DtoType.RECEIVE_IMMEDIATE) {
      throw lacks("immediate data");
    }
    return immediate;
  }

  @Override
  public EventNumber number() {
    return notice == null ? numberOf(type()) : notice.number;
  }

  @Override
  public Endpoint endpoint() {
    return has(notice == null ? endpoint : notice.endpoint, "endpoint");
  }

  @Override
  public long cookie() {
    if (notice == null) {
      has(endpoint, "cookie");
      return cookie;
    }
    has(notice.status, "cookie");
    return notice.cookie;
  }

  @Override
  public DtoStatus status() {
    return has(
        notice != null ? notice.status : endpoint == null ? null : DtoStatus.SUCCESS, "status");
  }

  @Override
  public DtoType type() {
    return has(notice != null ? notice.type : endpoint == null ? null : TYPES[type], "transfer");
  }

  @Override
  public long length() {
    has(notice == null ? endpoint : notice.type, "length");
    return notice == null ? length : 0;
  }

  @Override
  public ConnectionRequest request() {
    if (notice != null && notice.handle instanceof ConnectionRequest request) {
      return request;
    }
    throw lacks("connection request");
  }

  @Override
  public byte[] privateData() {
    return notice == null ? new byte[0] : notice.privateData.clone();
  }

  @Override
  public Handle handle() {
    return has(notice == null ? endpoint : notice.handle, "handle");
  }

  @Override
  public Object payload() {
    return has(notice == null ? null : notice.payload, "payload");
  }

  @Override
  public Optional<DatException> failure() {
    return Optional.ofNullable(notice == null ? null : notice.failure);
  }

  @Override
  public void check() {
    if (notice != null && notice.failure != null) {
      throw notice.failure;
    }
  }

  @Override
  public String toString() {
    if (notice != null) {
      return notice.number + (notice.failure == null ? "" : ": " + notice.failure.problem());
    }
    return endpoint == null
        ? "empty"
        : "%s of %d bytes, cookie %d".formatted(TYPES[type], length, cookie);
  }

  private <T> T has(@Nullable T value, String what) {
    if (value == null) {
      throw lacks(what);
    }
    return value;
  }

  private DatException lacks(String what) {
    return Errors.invalidParameter(
        Subtype.NO_SUBTYPE,
        "The event (" + this + ") has no " + what,
        "Look at the result of dequeue or await, and then at the event's number.");
  }
}
