package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.ASYNC_EVENT;
import static dev.verbena.harness.cards.Abi.CONTEXT;
import static dev.verbena.harness.cards.Abi.EVENT_GID_CHANGE;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An open card, with its asynchronous events. */
final class Context extends Resource {
  /** A protection domain. */
  static final class Pd extends Resource {
    final Context context;

    Pd(Context context) {
      super(context.fabric, 16, 0, context);
      this.context = context;
    }
  }

  private record Event(int type, @Nullable Resource subject) {}

  final Card card;
  private final Events<Event> events = new Events<>();

  Context(Card card) {
    super(card.fabric, CONTEXT.size(), 0);
    this.card = card;
    CONTEXT.set(address, "device", card.device);
    CONTEXT.set(address, "async_fd", events.descriptor);
    CONTEXT.set(address, "num_comp_vectors", Card.VECTORS);
    // As in libibverbs, every slot has a function, whether or not the provider has the verb.
    for (String verb :
        List.of(
            "alloc_mw",
            "dealloc_mw",
            "poll_cq",
            "req_notify_cq",
            "post_srq_recv",
            "post_send",
            "post_recv")) {
      CONTEXT.set(address, verb, Libraries.function(verb).orElseThrow().address());
    }
    fabric.contexts.add(this);
    fabric.note("open", card.index);
  }

  static void acknowledgeEvent(long event) {
    if (ASYNC_EVENT.getInt(event, "event_type") != EVENT_GID_CHANGE) {
      at(ASYNC_EVENT.get(event, "element"), Resource.class).acknowledge(1);
    }
  }

  /** Raises an event of a queue, or with none of the port. */
  void raise(int type, @Nullable Resource subject) {
    events.add(new Event(type, subject));
  }

  void takeEvent(long out) {
    Event event = events.take();
    ASYNC_EVENT.set(out, "event_type", event.type);
    ASYNC_EVENT.set(out, "element", event.subject == null ? 1 : event.subject.address);
    if (event.subject != null) {
      event.subject.eventTaken();
    }
  }

  void dropEventsOf(Resource subject) {
    events.drop(event -> event.subject == subject);
  }

  @Override
  void release() {
    fabric.contexts.remove(this);
    events.close();
  }
}
