package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.COMP_CHANNEL;
import static dev.verbena.harness.cards.Abi.EINVAL;
import static dev.verbena.harness.cards.Abi.WC;
import static dev.verbena.harness.cards.Abi.WC_SUCCESS;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A completion queue. */
final class Cq extends Resource {
  /** A completion channel. */
  static final class Channel extends Resource {
    private final Events<Cq> events = new Events<>();

    Channel(Context context) {
      super(context.fabric, COMP_CHANNEL.size(), 0, context);
      COMP_CHANNEL.set(address, "fd", events.descriptor);
    }

    void takeEvent(long cqOut, long contextOut) {
      Cq cq = events.take();
      cq.eventTaken();
      Native.set(cqOut, 8, cq.address);
      Native.set(contextOut, 8, cq.programContext);
    }

    @Override
    void release() {
      events.close();
    }
  }

  /** A completion. */
  static final class Entry {
    final Qp qp;
    final long id;
    final int status;

    /** The other fields of a success, by name. */
    final Map<String, Integer> fields = new HashMap<>();

    boolean solicited;

    /** What the provider does as it hands the completion over. */
    Runnable onPoll = () -> {};

    Entry(Qp qp, long id, int status) {
      this.qp = qp;
      this.id = id;
      this.status = status;
    }
  }

  /** A failure's vendor error is this plus its status. */
  private static final int VENDOR_ERRORS = 0x80;

  private final Deque<Entry> entries = new ArrayDeque<>();
  private final @Nullable Channel channel;
  private final long programContext;
  private final int size;
  private boolean armed;
  private boolean solicitedOnly;

  private Cq(Context context, int size, long programContext, @Nullable Channel channel) {
    super(context.fabric, 128, 64 * Card.powerOfTwo(size + 1L), context, channel);
    this.size = size;
    this.programContext = programContext;
    this.channel = channel;
  }

  static Cq create(Context context, int size, long programContext, long channel, int vector) {
    Refusal.unless(size > 0 && size <= context.card.model.maxCompletions, EINVAL);
    Refusal.unless(vector >= 0 && vector < Card.VECTORS, EINVAL);
    context.fabric.note("comp_vector", vector);
    return new Cq(context, size, programContext, channel == 0 ? null : at(channel, Channel.class));
  }

  void add(Entry entry) {
    Refusal.violationUnless(entries.size() < size, "a completion queue overflowed");
    entries.add(entry);
    if (armed
        && channel != null
        && (!solicitedOnly || entry.solicited || entry.status != WC_SUCCESS)) {
      armed = false;
      channel.events.add(this);
    }
  }

  void arm(boolean forSolicited) {
    solicitedOnly = forSolicited && (solicitedOnly || !armed);
    armed = true;
  }

  int poll(int most, long out) {
    int count = Math.min(most, entries.size());
    for (long i = 0; i < count; i++) {
      long wc = out + i * WC.size();
      Entry entry = entries.remove();
      // Of a failure only four fields are defined: see ibv_poll_cq(3).
      Native.at(wc, WC.size()).fill(entry.status == WC_SUCCESS ? 0 : (byte) 0x5a);
      WC.set(wc, "wr_id", entry.id);
      WC.set(wc, "status", entry.status);
      WC.set(wc, "qp_num", entry.qp.number);
      WC.set(wc, "vendor_err", entry.status == WC_SUCCESS ? 0 : VENDOR_ERRORS + entry.status);
      entry.fields.forEach((field, value) -> WC.set(wc, field, value));
      entry.onPoll.run();
    }
    return count;
  }

  /** Drops the completions of a destroyed queue pair, as providers do. */
  void forget(Qp qp) {
    entries.removeIf(entry -> entry.qp == qp);
  }

  @Override
  void release() {
    if (channel != null) {
      channel.events.drop(cq -> cq == this);
    }
  }
}
