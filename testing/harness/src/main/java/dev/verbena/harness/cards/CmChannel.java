package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.CM_EVENT;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** An event channel of the connection manager. */
final class CmChannel extends Resource {
  /** An event in C. That of a request belongs to the listener until it is acknowledged. */
  private record Event(long address, CmId id, CmId owner) {}

  private static final Map<Long, Event> TAKEN = new HashMap<>();

  private final Events<Event> events = new Events<>();

  CmChannel(Fabric fabric) {
    super(fabric, 4, 0);
    Native.set(address, 4, events.descriptor);
  }

  static void acknowledgeEvent(long event) {
    Objects.requireNonNull(TAKEN.remove(event), "an event that was not taken").owner.acknowledge(1);
  }

  /** Queues an event, and returns the address of its parameters, for the caller to fill. */
  long raise(CmId id, CmId owner, int type, int status) {
    long event = CM_EVENT.allocate();
    CM_EVENT.set(event, "id", id.address);
    CM_EVENT.set(event, "listen_id", id == owner ? 0 : owner.address);
    CM_EVENT.set(event, "event", type);
    CM_EVENT.set(event, "status", status);
    events.add(new Event(event, id, owner));
    return CM_EVENT.field(event, "param");
  }

  void takeEvent(long out) {
    Event event = events.take();
    event.owner.eventTaken();
    TAKEN.put(event.address, event);
    Native.set(out, 8, event.address);
  }

  /** Drops an id's events, and the requests that the program has not heard of. */
  void dropEventsOf(CmId id) {
    for (Event event : events.drop(each -> each.owner == id)) {
      if (event.id != id) {
        event.id.destroy();
      }
    }
  }

  @Override
  void release() {
    events.close();
  }
}
